"""The functions of ncurses that _curses uses, and how Python's values become theirs."""

from __future__ import annotations

from _libffi import load
from _native_library import TYPE_CHECKING, Library, int_argument

if TYPE_CHECKING:
    from typing import Any

ERR, OK = -1, 0
FAR_OFF = 1 << 15  # No window reaches this far, since ncurses keeps places and sizes in shorts.
lib = Library("_curses", "libncursesw.so.6", {
    "P": "initscr longname termname",
    "s": "curses_version",
    "v": "filter qiflush noqiflush",
    "?": "can_change_color has_colors has_ic has_il isendwin",
    "B": "erasechar killchar",
    "I": "termattrs",
    "i": """baudrate beep cbreak nocbreak def_prog_mode def_shell_mode doupdate echo noecho endwin flash flushinp nl
        nonl raw noraw reset_prog_mode reset_shell_mode resetty savetty start_color use_default_colors""",
    "v?": "use_env",
    "Pi": "keyname unctrl",
    "ii": "curs_set delay_output has_key halfdelay mouseinterval set_escdelay set_tabsize typeahead ungetch unget_wch",
    "!ii": "napms",
    "?ii": "is_term_resized",
    "Pii": "newpad",
    "iii": "resizeterm resize_term",
    "iiii": "init_extended_pair",
    "iiiii": "init_extended_color",
    "Piiii": "newwin",
    "iiPP": "extended_pair_content",
    "iiPPP": "extended_color_content",
    "IIP": "mousemask",
    "iPiP": "setupterm",
    "PP": "tigetstr getwin",
    "PPP": "fopen",
    "PPlllllllll": "tparm",
    "IP": "getbkgd winch",
    "?P": "is_wintouched is_pad is_leaveok",
    "vP": "wcursyncup wsyncdown wsyncup",
    "iP": """tigetflag tigetnum putp getmouse ungetmouse wclear wclrtobot wclrtoeol wdelch wdeleteln werase winsertln
        getbegx getbegy getcurx getcury getmaxx getmaxy getparx getpary wnoutrefresh wstandend wstandout
        touchwin untouchwin fclose del_curterm""",
    "!iP": "wgetch wrefresh",
    "!iPP": "wget_wch",
    "!iPPi": "wgetnstr",
    "iP?": "clearok idlok keypad leaveok nodelay notimeout scrollok syncok intrflush meta",
    "vP?": "idcok immedok",
    "vPi": "wbkgdset wtimeout",
    "?Pi": "is_linetouched",
    "iPi": "waddch wattroff wattron wattrset wbkgd wechochar pechochar winsch winsdelln wscrl",
    "?Pii": "wenclose",
    "iPii": "wmove mvderwin mvwin wredrawln wresize wsetscrreg whline wvline",
    "iPiii": "wtouchln",
    "PPiiii": "derwin subwin subpad",
    "iPiiiiii": "pnoutrefresh prefresh",
    "iPiiiiiiii": "wborder",
    "iPiihP": "wchgat",
    "iPP": "overlay overwrite wadd_wch putwin",
    "iPPi": "waddnstr waddnwstr winsnstr wins_nwstr winnstr",
    "iPPihP": "setcchar",
    "iPPPP": "wattr_get",
    "iPihP": "wattr_set",
    "iPPiiiiiii": "copywin",
})


class error(Exception):
    __module__ = "_curses"


started: set[str] = set()


def require(*steps: str) -> None:
    """ncurses crashes if it is used before the functions that set it up."""
    for step in steps:
        if step not in started:
            raise error(f"must call {'(at least) ' * (step == 'setupterm')}{step}() first")


def check(status: int, name: str) -> None:
    if status == ERR:
        raise error(f"{name}() returned ERR")


def variable(name: str, code: str = "i") -> int:
    return int(load(lib.address(name), code))


def integers(values: Any) -> list[int]:
    return list(map(int_argument, values))


def coordinates(values: Any) -> list[int]:
    """Places and distances, brought near enough that ncurses can add them without overflow."""
    return [min(max(number, -FAR_OFF), FAR_OFF) for number in integers(values)]


def attributes(value: Any) -> int:
    """A_ITALIC needs the top bit of a C int."""
    return int_argument(value, 64)


def wide_text(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("embedded null character")
    return (text + "\0").encode("utf-32", "surrogatepass")[4:]


def narrow_character(value: object, encoding: str) -> int:
    if isinstance(value, str):
        if len(value) != 1:
            raise TypeError(f"expect bytes or str of length 1, got a str of length {len(value)}")
        if len(value := value.encode(encoding)) != 1:
            raise OverflowError("byte doesn't fit in chtype")
    if isinstance(value, bytes) and len(value) == 1:
        return value[0]
    if type(value) is not int:
        raise TypeError(f"expect int or bytes or str of length 1, got {type(value).__name__}")
    if not 0 <= value < 1 << 32:
        raise OverflowError("int doesn't fit in chtype")
    return value
