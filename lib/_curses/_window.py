"""Windows and pads."""

from __future__ import annotations

import locale
import os
from _libffi import Handle, load, read
from _native_library import TYPE_CHECKING, int_argument

from ._constants import line_drawing_constants
from ._library import ERR, FAR_OFF, attributes, check, coordinates, error, lib, narrow_character, variable, wide_text

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LONGEST_LINE = 1023
_KEY_CODE = 256  # From wget_wch: a function key, not a character.


def _plain(name: str, count: int = 0, checked: bool = True) -> Callable[..., None]:
    """A method that passes `count` integers to the C function of this name."""
    def method(self: window, /, *arguments: object) -> None:
        if len(arguments) != count:
            raise TypeError(f"{name}() takes exactly {count} arguments ({len(arguments)} given)")
        status = getattr(lib, name)(self._handle, *coordinates(arguments))
        if checked:
            check(status, name)
    return method


def _pair(name: str) -> Callable[..., tuple[int, int]]:
    return lambda self: (getattr(lib, name + "y")(self._handle), getattr(lib, name + "x")(self._handle))


def _color_pair(style: int) -> int:
    return style >> 8 & 0xff


def through_file(use: Callable[[int], Any], data: bytes = b"") -> tuple[Any, bytes]:
    """Call a function with a C stream that holds `data`. Gives its result, and what the stream holds afterwards."""
    with open(os.memfd_create("window"), "w+b", buffering=0) as file:
        file.write(data)
        stream = lib.fopen(f"/proc/self/fd/{file.fileno()}", "r+be")
        if not stream:
            raise error("cannot open a temporary file")
        result = use(stream)
        lib.fclose(stream)
        file.seek(0)
        return result, file.read()


def make_window(address: int, parent: window | None = None, owned: bool = True) -> window:
    if not address:
        raise error("curses function returned NULL")
    self = object.__new__(window)
    self._handle = lib.own(address, "delwin") if owned else address
    self._parent = parent
    self._encoding = parent._encoding if parent else locale.getencoding()
    return self


class window:
    __slots__ = ("_handle", "_parent", "_encoding")  # In this order, so that it is deleted before its parent.
    __module__ = "_curses"
    _handle: Handle | int
    _parent: window | None
    _encoding: str

    def __new__(cls) -> window:
        raise TypeError("cannot create '_curses.window' instances")

    @property
    def encoding(self) -> str:
        return self._encoding

    @encoding.setter
    def encoding(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError("setting encoding to a non-string")
        self._encoding = name.encode("ascii").decode()

    @encoding.deleter
    def encoding(self) -> None:
        raise TypeError("encoding may not be deleted")

    def _at(self, name: str, arguments: tuple[Any, ...], required: int, optional: int = 1) -> tuple[Any, ...] | None:
        """Follow a leading y and x. Gives the rest, with None for one left out, or None if the place is outside."""
        extra = len(arguments) - required
        if not (0 <= extra <= optional or 2 <= extra <= 2 + optional):
            raise TypeError(f"_curses.window.{name} requires {required} to {required + optional + 2} arguments")
        if extra >= 2:
            if lib.wmove(self._handle, *coordinates(arguments[:2])) == ERR:
                return None
            arguments = arguments[2:]
        return (*arguments, None)[:required + optional]

    def _inside(self, name: str, arguments: tuple[Any, ...], required: int, optional: int = 1) -> tuple[Any, ...]:
        if (rest := self._at(name, arguments, required, optional)) is None:
            raise error(f"{name}() returned ERR")
        return rest

    def _cell(self, character: object, style: object = None) -> int:
        return narrow_character(character, self._encoding) | (0 if style is None else attributes(style))

    # --- Writing ---

    def addch(self, *arguments: Any) -> None:
        character, style = self._inside("addch", arguments, 1)
        if not (isinstance(character, str) and len(character) == 1):
            return check(lib.waddch(self._handle, self._cell(character, style)), "addch")
        cell, style = bytearray(32), attributes(style or 0)
        lib.setcchar(cell, character.encode("utf-32", "surrogatepass")[4:] + bytes(4), style, _color_pair(style), None)
        check(lib.wadd_wch(self._handle, cell), "add_wch")

    def _write(self, narrow: str, wide: str, text: object, count: object, style: object) -> None:
        if not isinstance(text, (str, bytes)):
            raise TypeError(f"expect bytes or str, got {type(text).__name__}")
        if isinstance(text, bytes) and 0 in text:
            raise ValueError("embedded null byte")
        function, data = (wide, wide_text(text)) if isinstance(text, str) else (narrow, text)
        count, earlier, pair = min(int_argument(count), len(text)), bytearray(4), bytearray(2)
        if style is not None:
            lib.wattr_get(self._handle, earlier, pair, None)
            lib.wattrset(self._handle, attributes(style))
        status = getattr(lib, function)(self._handle, data, count)
        if style is not None:
            lib.wattr_set(self._handle, load(earlier, "I"), load(pair, "h"), None)
        check(status, function[1:] if count >= 0 else function[1:].replace("nw", "w").replace("nstr", "str"))

    def addstr(self, *arguments: Any) -> None:
        text, style = self._inside("addstr", arguments, 1)
        self._write("waddnstr", "waddnwstr", text, -1, style)

    def addnstr(self, *arguments: Any) -> None:
        self._write("waddnstr", "waddnwstr", *self._inside("addnstr", arguments, 2))

    def insstr(self, *arguments: Any) -> None:
        text, style = self._inside("insstr", arguments, 1)
        self._write("winsnstr", "wins_nwstr", text, -1, style)

    def insnstr(self, *arguments: Any) -> None:
        self._write("winsnstr", "wins_nwstr", *self._inside("insnstr", arguments, 2))

    def insch(self, *arguments: Any) -> None:
        check(lib.winsch(self._handle, self._cell(*self._inside("insch", arguments, 1))), "insch")

    def delch(self, *arguments: Any) -> None:
        self._inside("delch", arguments, 0, 0)
        check(lib.wdelch(self._handle), "wdelch")

    def echochar(self, ch: object, attr: int = 0, /) -> None:
        echo = lib.pechochar if lib.is_pad(self._handle) else lib.wechochar
        check(echo(self._handle, self._cell(ch, attr)), "echochar")

    def _line(self, name: str, arguments: tuple[Any, ...]) -> None:
        character, count, style = self._inside(name, arguments, 2)
        check(getattr(lib, "w" + name)(self._handle, self._cell(character, style), max(0, *coordinates([count]))), name)

    def hline(self, *arguments: Any) -> None:
        self._line("hline", arguments)

    def vline(self, *arguments: Any) -> None:
        self._line("vline", arguments)

    def border(self, *characters: object) -> None:
        if len(characters) > 8:
            raise TypeError(f"border expected at most 8 arguments, got {len(characters)}")
        cells = [*map(self._cell, characters), *[0] * (8 - len(characters))]
        height, width = self.getmaxyx()
        if width > 1:
            lib.wborder(self._handle, *cells)
            return
        # ncurses would touch a second column. What it leaves in the first is the right side and its corners.
        cursor, lines = self.getyx(), line_drawing_constants()
        self.vline(0, 0, cells[1] or lines["ACS_VLINE"], height)
        self.vline(0, 0, cells[5] or lines["ACS_URCORNER"], 1)
        self.vline(height - 1, 0, cells[7] or lines["ACS_LRCORNER"], 1)
        self.move(*cursor)

    def box(self, *characters: object) -> None:
        if len(characters) not in (0, 2):
            raise TypeError("_curses.window.box requires 0 to 2 arguments")
        upright, level = characters or (0, 0)
        self.border(upright, upright, level, level)

    def chgat(self, *arguments: Any) -> None:
        if not 1 <= len(arguments) <= 4:
            raise TypeError("chgat requires 1 to 4 arguments")
        (count,), style = self._inside("chgat", arguments[:-1], 0), attributes(arguments[-1])
        status = lib.wchgat(self._handle, -1 if count is None else int_argument(count), style, _color_pair(style), None)
        lib.wtouchln(self._handle, self.getyx()[0], 1, 1)
        check(status, "chgat")

    def attroff(self, attr: int, /) -> None:
        check(lib.wattroff(self._handle, attributes(attr)), "wattroff")

    def attron(self, attr: int, /) -> None:
        check(lib.wattron(self._handle, attributes(attr)), "wattron")

    def attrset(self, attr: int, /) -> None:
        check(lib.wattrset(self._handle, attributes(attr)), "wattrset")

    def bkgd(self, ch: object, attr: int = 0, /) -> None:
        check(lib.wbkgd(self._handle, self._cell(ch, attr)), "bkgd")

    def bkgdset(self, ch: object, attr: int = 0, /) -> None:
        lib.wbkgdset(self._handle, self._cell(ch, attr))

    def scroll(self, lines: int = 1, /) -> None:
        check(lib.wscrl(self._handle, *coordinates([lines])), "scroll")

    clear, erase = _plain("wclear", checked=False), _plain("werase", checked=False)
    clrtobot, clrtoeol = _plain("wclrtobot", checked=False), _plain("wclrtoeol", checked=False)
    deleteln, insertln = _plain("wdeleteln", checked=False), _plain("winsertln", checked=False)
    standend, standout = _plain("wstandend", checked=False), _plain("wstandout", checked=False)
    insdelln, setscrreg = _plain("winsdelln", 1), _plain("wsetscrreg", 2)

    # --- Reading ---

    def getch(self, *arguments: Any) -> int:
        return ERR if self._at("getch", arguments, 0, 0) is None else int(lib.wgetch(self._handle))

    def getkey(self, *arguments: Any) -> str:
        key = self.getch(*arguments)
        if key == ERR:
            raise error("no input")
        return chr(key) if key < _KEY_CODE else read(name).decode() if (name := lib.keyname(key)) else ""

    def get_wch(self, *arguments: Any) -> int | str:
        key = bytearray(4)
        kind = ERR if self._at("get_wch", arguments, 0, 0) is None else lib.wget_wch(self._handle, key)
        if kind == ERR:
            raise error("no input")
        return int(load(key, "i")) if kind == _KEY_CODE else chr(load(key, "i"))

    def _read(self, name: str, function: Any, arguments: tuple[Any, ...]) -> bytes:
        rest, text = self._at(name, arguments, 0), bytearray(_LONGEST_LINE + 1)
        count = _LONGEST_LINE if rest is None or rest[0] is None else int_argument(rest[0])
        if count < 0:
            raise ValueError("'n' must be nonnegative")
        return b"" if rest is None or function(self._handle, text, min(count, _LONGEST_LINE)) == ERR else read(text)

    def getstr(self, *arguments: Any) -> bytes:
        return self._read("getstr", lib.wgetnstr, arguments)

    def instr(self, *arguments: Any) -> bytes:
        return self._read("instr", lib.winnstr, arguments)

    def inch(self, *arguments: Any) -> int:
        return ERR & 0xffffffff if self._at("inch", arguments, 0, 0) is None else int(lib.winch(self._handle))

    def getbkgd(self) -> int:
        return int(lib.getbkgd(self._handle))

    keypad, nodelay, notimeout = _plain("keypad", 1), _plain("nodelay", 1), _plain("notimeout", 1)

    def timeout(self, delay: int, /) -> None:
        lib.wtimeout(self._handle, int_argument(delay))

    # --- Place and size ---

    getyx, getbegyx, getmaxyx, getparyx = map(_pair, ("getcur", "getbeg", "getmax", "getpar"))
    move, mvwin, mvderwin = _plain("wmove", 2), _plain("mvwin", 2), _plain("mvderwin", 2)

    def resize(self, nlines: int, ncols: int, /) -> None:
        size = coordinates((nlines, ncols))
        check(lib.wresize(self._handle, *size) if max(size) < FAR_OFF else ERR, "wresize")

    def enclose(self, y: int, x: int, /) -> bool:
        return bool(lib.wenclose(self._handle, *coordinates((y, x))))

    def _part(self, name: str, arguments: tuple[object, ...]) -> window:
        if len(arguments) not in (2, 4):
            raise TypeError(f"_curses.window.{name} requires 2 to 4 arguments")
        return make_window(getattr(lib, name)(self._handle, *coordinates((0, 0, *arguments)[-4:])), self)

    def derwin(self, *arguments: object) -> window:
        return self._part("derwin", arguments)

    def subwin(self, *arguments: object) -> window:
        return self._part("subpad" if lib.is_pad(self._handle) else "subwin", arguments)

    subpad = subwin

    def _copy(self, name: str, target: object, area: tuple[object, ...]) -> None:
        if not isinstance(target, window) or len(area) not in (0, 6):
            raise TypeError(f"{name}() takes a window, and optionally six coordinates")
        if not area:
            return check(getattr(lib, name)(self._handle, target._handle), name)
        from_y, from_x, top, left, bottom, right = corners = coordinates(area)
        # ncurses lets through a negative place, and an area that is one row or column more than the source has.
        height, width = self.getmaxyx()
        bottom -= from_y + bottom - top == height
        right -= from_x + right - left == width
        check(ERR if min(corners) < 0 else
              lib.copywin(self._handle, target._handle, from_y, from_x, top, left, bottom, right, name == "overlay"),
              name)

    def overlay(self, destwin: object, /, *area: object) -> None:
        self._copy("overlay", destwin, area)

    def overwrite(self, destwin: object, /, *area: object) -> None:
        self._copy("overwrite", destwin, area)

    def putwin(self, file: Any, /) -> None:
        status, data = through_file(lambda stream: lib.putwin(self._handle, stream))
        check(status, "putwin")
        file.write(data)

    # --- Updating the terminal ---

    def _update(self, name: str, area: tuple[object, ...]) -> None:
        is_pad = lib.is_pad(self._handle)
        if is_pad and not area:
            raise error(f"{name}() for a pad requires 6 arguments")
        if len(area) != 6 * is_pad:
            raise TypeError(f"{name}() takes {6 * is_pad} arguments ({len(area)} given)")
        name = ("p" if is_pad else "w") + name
        check(getattr(lib, name)(self._handle, *coordinates(area)), name)

    def refresh(self, *area: object) -> None:
        self._update("refresh", area)

    def noutrefresh(self, *area: object) -> None:
        self._update("noutrefresh", area)

    def touchline(self, start: int, count: int, changed: bool = True, /) -> None:
        check(lib.wtouchln(self._handle, *coordinates((start, count, changed))), "touchline")

    def is_linetouched(self, line: int, /) -> bool:
        if not 0 <= int_argument(line) <= self.getmaxyx()[0]:
            raise TypeError("is_linetouched: line number outside of boundaries")
        return bool(lib.is_linetouched(self._handle, line))

    def is_wintouched(self) -> bool:
        return bool(lib.is_wintouched(self._handle))

    def redrawln(self, beg: int, num: int, /) -> None:
        (first, count), screen = coordinates((beg, num)), variable("curscr", "P")
        (top, left), (height, width) = self.getbegyx(), self.getmaxyx()
        if 0 <= top <= lib.getmaxy(screen) - height and 0 <= left <= lib.getmaxx(screen) - width:
            return check(lib.wredrawln(self._handle, first, count), "redrawln")
        # ncurses would write beyond its copy of the screen.
        check(lib.wtouchln(self._handle, max(first, 0), count, True), "redrawln")
        lib.clearok(screen, True)

    def redrawwin(self) -> None:
        self.redrawln(0, self.getmaxyx()[0])

    touchwin, untouchwin = _plain("touchwin"), _plain("untouchwin")
    cursyncup, syncok = _plain("wcursyncup"), _plain("syncok", 1)
    syncdown, syncup = _plain("wsyncdown"), _plain("wsyncup")
    clearok, leaveok, scrollok = _plain("clearok", 1), _plain("leaveok", 1), _plain("scrollok", 1)
    idcok, idlok, immedok = _plain("idcok", 1), _plain("idlok", 1), _plain("immedok", 1)
