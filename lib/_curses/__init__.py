"""What the `curses` package is built on: ncurses 6, called through _libffi. The package takes every public name."""

import sys as _sys
import typing as _typing
from _libffi import load as _load, read as _read
from _native_library import int_argument as _int, text_argument as _text
from _operator import index as _index
from locale import getencoding as _getencoding
from struct import Struct as _Struct

from . import _constants, _library, _window
from ._library import (check as _check, error, integers as _integers, lib as _lib, require as _require,
                       variable as _variable)
from ._window import window

_Function = _typing.Callable[..., _typing.Any]
_MOUSE_EVENT = _Struct("hiiiI")
_early_terminals: list[int] = []  # What setupterm() loaded, until initscr() loads its own.
version = __version__ = b"2.2"
_Version = _typing.NamedTuple("_Version", [("major", int), ("minor", int), ("patch", int)])
_Version.__name__ = "curses.ncurses_version"
ncurses_version = _Version(*map(int, _lib.curses_version().split()[-1].split(".")))
globals().update(_constants.fixed_constants())


def _publish(*names: str) -> None:
    values = {name: _variable(name) for name in names}
    globals().update(values)
    if "curses" in _sys.modules:
        vars(_sys.modules["curses"]).update(values)


def _wrap(name: str, count: int, result: _Function | None) -> None:
    """Define a function of `count` integers. Without a conversion for its result, that is checked and dropped."""
    def function(*arguments: object) -> object:
        if len(arguments) != count:
            raise TypeError(f"{name}() takes exactly {count} arguments ({len(arguments)} given)")
        _require("initscr")
        answer = getattr(_lib, name)(*_integers(arguments))
        return _check(answer, name) if result is None else result(answer)  # type: ignore[func-returns-value]

    function.__name__ = function.__qualname__ = name
    globals()[name] = function


def _wrap_switch(name: str) -> None:
    def function(flag: object = True, /) -> None:
        _require("initscr")
        _check(getattr(_lib, name if _int(flag) else "no" + name)(), name)

    function.__name__ = function.__qualname__ = name
    globals()[name] = function
    _wrap("no" + name, 0, None)


for _names, _count, _result in _typing.cast(list[tuple[str, int, _typing.Any]], [
    ("beep def_prog_mode def_shell_mode doupdate endwin flash flushinp reset_prog_mode reset_shell_mode", 0, None),
    ("resetty savetty", 0, None),
    ("baudrate termattrs", 0, int),
    ("can_change_color has_colors has_ic has_il isendwin", 0, bool),
    ("erasechar killchar", 0, lambda code: bytes([code])),
    ("longname termname", 0, _read),
    ("delay_output halfdelay typeahead", 1, None),
    ("mouseinterval napms", 1, int),
    ("has_key", 1, bool),
    ("is_term_resized", 2, bool),
    ("newpad", 2, _window.make_window),
]):
    for _name in _names.split():
        _wrap(_name, _count, _result)
for _name in "cbreak", "echo", "nl", "qiflush", "raw":
    _wrap_switch(_name)


# --- The terminal's description ---

def setupterm(term: str | None = None, fd: int = -1) -> None:
    if _int(fd) == -1:
        if _sys.stdout is None:
            raise error("lost sys.stdout")
        fd = _sys.stdout.fileno()
    name, problem = None if term is None else _text("setupterm", term, "argument 'term'"), bytearray(4)
    if "setupterm" in _library.started:
        return
    if _lib.setupterm(name, fd, problem) == _library.ERR:
        raise error("setupterm: " + {0: "could not find terminal", -1: "could not find terminfo database"}.get(
            _load(problem, "i"), "unknown error"))
    _library.started.add("setupterm")
    _early_terminals.append(_variable("cur_term", "P"))


def tigetflag(capname: str, /) -> int:
    _require("setupterm")
    return int(_lib.tigetflag(_text("tigetflag", capname)))


def tigetnum(capname: str, /) -> int:
    _require("setupterm")
    return int(_lib.tigetnum(_text("tigetnum", capname)))


def tigetstr(capname: str, /) -> bytes | None:
    _require("setupterm")
    address = _lib.tigetstr(_text("tigetstr", capname))
    return None if address in (0, (1 << 64) - 1) else _read(address)


def _capability(string: bytes) -> bytes:
    data = memoryview(string).tobytes()
    if 0 in data:
        raise ValueError("embedded null byte")
    return data


def tparm(string: bytes, /, *numbers: int) -> bytes:
    _require("setupterm")
    if len(numbers) > 9:
        raise TypeError(f"tparm expected at most 10 arguments, got {len(numbers) + 1}")
    data = _capability(string)
    if any(part.lstrip(b":-+# .0123456789").startswith((b"s", b"l")) for part in data.split(b"%")[1:]):
        raise error("tparm() takes no strings")  # It would use a number as the address of one.
    address = _lib.tparm(data, *_integers(numbers), *[0] * (9 - len(numbers)))
    if not address:
        raise error("tparm() returned NULL")
    return _read(address)


def putp(string: bytes, /) -> None:
    _check(_lib.putp(_capability(string)), "putp")


# --- The screen ---

def filter() -> None:
    _lib.filter()


def use_env(flag: bool, /) -> None:
    _lib.use_env(_int(flag))


def initscr() -> window:
    if "initscr" in _library.started:
        _lib.wrefresh(_variable("stdscr", "P"))
    else:
        if _early_terminals:
            _lib.del_curterm(_early_terminals.pop())
        _lib.initscr()
        _library.started.update(["initscr", "setupterm"])
        globals().update(_constants.line_drawing_constants())
        _publish("LINES", "COLS")
    return _window.make_window(_variable("stdscr", "P"), owned=False)


def newwin(nlines: int, ncols: int, /, *corner: int) -> window:
    if len(corner) not in (0, 2):
        raise TypeError("_curses.newwin requires 2 to 4 arguments")
    _require("initscr")
    area = _integers((nlines, ncols, *(corner or (0, 0))))
    return _window.make_window(_lib.newwin(*area) if max(area) < _library.FAR_OFF else 0)


def getwin(file: _typing.BinaryIO, /) -> window:
    _require("initscr")
    if not isinstance(data := file.read(), bytes):
        raise TypeError(f"f.read() returned {type(data).__name__} instead of bytes")
    return _window.make_window(_window.through_file(_lib.getwin, data)[0])


def update_lines_cols() -> None:
    _publish("LINES", "COLS")


def resizeterm(nlines: int, ncols: int, /) -> None:
    _require("initscr")
    _check(_lib.resizeterm(_int(nlines, 16), _int(ncols, 16)), "resizeterm")
    update_lines_cols()


def resize_term(nlines: int, ncols: int, /) -> None:
    _require("initscr")
    _check(_lib.resize_term(_int(nlines, 16), _int(ncols, 16)), "resize_term")
    update_lines_cols()


def curs_set(visibility: int, /) -> int:
    _require("initscr")
    earlier: int = _lib.curs_set(_int(visibility))
    _check(earlier, "curs_set")
    return earlier


def getsyx() -> tuple[int, int]:
    _require("initscr")
    screen = _variable("newscr", "P")
    return (-1, -1) if _lib.is_leaveok(screen) else (_lib.getcury(screen), _lib.getcurx(screen))


def setsyx(y: int, x: int, /) -> None:
    _require("initscr")
    screen, place = _variable("newscr", "P"), _integers((y, x))
    _lib.leaveok(screen, place == [-1, -1])
    _lib.wmove(screen, *place)


def get_tabsize() -> int:
    return _variable("TABSIZE")


def set_tabsize(size: int, /) -> None:
    if (size := _int(size)) <= 0:
        raise ValueError("size must be > 0")
    _check(_lib.set_tabsize(size), "set_tabsize")


# --- Colours ---

def has_extended_color_support() -> bool:
    return True


def start_color() -> None:
    _require("initscr")
    _check(_lib.start_color(), "start_color")
    _library.started.add("start_color")
    _publish("COLORS", "COLOR_PAIRS")


def use_default_colors() -> None:
    _require("initscr", "start_color")
    _check(_lib.use_default_colors(), "use_default_colors")


def _within(number: int, what: str, least: int | None, limit: int, limit_name: str = "") -> int:
    _require("initscr", "start_color")
    if (number := _index(number)) >= limit:
        most = f"{limit_name}-1 ({limit - 1})." if limit_name else limit - 1
        raise ValueError(f"{what} is greater than {most}")
    if least is not None and number < least:
        raise ValueError(f"{what} is less than {least}.")
    return max(number, -1)


def _color(number: int, least: int | None = 0) -> int:
    return _within(number, "Color number", least, _variable("COLORS"), "COLORS")


def _pair(number: int) -> int:
    return _within(number, "Color pair number", 0, _variable("COLOR_PAIRS"), "COLOR_PAIRS")


def _parts(name: str, number: int, count: int) -> tuple[int, ...]:
    parts = [bytearray(4) for _ in range(count)]
    _check(getattr(_lib, name)(number, *parts), name)
    return tuple(_load(part, "i") for part in parts)


def init_color(color_number: int, r: int, g: int, b: int, /) -> None:
    parts = [_within(part, "Color component", 0, 1001) for part in (r, g, b)]
    _check(_lib.init_extended_color(_color(color_number), *parts), "init_extended_color")


def init_pair(pair_number: int, fg: int, bg: int, /) -> None:
    _check(_lib.init_extended_pair(_pair(pair_number), _color(fg, None), _color(bg, None)), "init_extended_pair")


def color_content(color_number: int, /) -> tuple[int, ...]:
    return _parts("extended_color_content", _color(color_number), 3)


def pair_content(pair_number: int, /) -> tuple[int, ...]:
    return _parts("extended_pair_content", _pair(pair_number), 2)


def color_pair(pair_number: int, /) -> int:
    _require("initscr", "start_color")
    return _int(pair_number) << 8 & 0xff00


def pair_number(attr: int, /) -> int:
    _require("initscr", "start_color")
    return _library.attributes(attr) >> 8 & 0xff


# --- Keys and the mouse ---

def intrflush(flag: bool, /) -> None:
    _require("initscr")
    _check(_lib.intrflush(None, _int(flag)), "intrflush")


def meta(yes: bool, /) -> None:
    _require("initscr")
    _check(_lib.meta(_variable("stdscr", "P"), _int(yes)), "meta")


def get_escdelay() -> int:
    return _variable("ESCDELAY")


def set_escdelay(ms: int, /) -> None:
    if _int(ms) <= 0:
        raise ValueError("ms must be > 0")
    _check(_lib.set_escdelay(ms), "set_escdelay")


def keyname(key: int, /) -> bytes:
    _require("initscr")
    if _int(key) < 0:
        raise ValueError("invalid key number")
    return _read(name) if (name := _lib.keyname(key)) else b""


def unctrl(ch: object, /) -> bytes:
    _require("initscr")
    return _read(name) if (name := _lib.unctrl(_library.narrow_character(ch, _getencoding()))) else b""


def ungetch(ch: object, /) -> None:
    _require("initscr")
    _check(_lib.ungetch(_library.narrow_character(ch, _getencoding())), "ungetch")


def unget_wch(ch: int | str, /) -> None:
    _require("initscr")
    _check(_lib.unget_wch(ord(ch) if isinstance(ch, str) else _int(ch)), "unget_wch")


def mousemask(newmask: int, /) -> tuple[int, int]:
    _require("initscr")
    earlier = bytearray(4)
    return _lib.mousemask(newmask, earlier), _load(earlier, "I")


def getmouse() -> tuple[int, ...]:
    _require("initscr")
    event = bytearray(_MOUSE_EVENT.size)
    _check(_lib.getmouse(event), "getmouse")
    return tuple(_MOUSE_EVENT.unpack(event))


def ungetmouse(id: int, x: int, y: int, z: int, bstate: int, /) -> None:
    _require("initscr")
    _check(_lib.ungetmouse(_MOUSE_EVENT.pack(_int(id, 16), *_integers((x, y, z)), bstate & 0xffffffff)), "ungetmouse")
