"""What `curses.panel` is built on: windows that are stacked, from ncurses' panel library."""

from __future__ import annotations

from _curses._library import ERR as _ERR, coordinates as _coordinates, require as _require
from _curses._window import window as _Window
from _libffi import Handle as _Handle
from _native_library import Library as _Library
from weakref import WeakValueDictionary as _WeakValueDictionary

_lib = _Library("_curses_panel", "libpanelw.so.6", {
    "v": "update_panels",
    "PP": "new_panel panel_above panel_below",
    "iP": "bottom_panel top_panel hide_panel show_panel panel_hidden",
    "iPP": "replace_panel",
    "iPii": "move_panel",
})
_panels: _WeakValueDictionary[int, panel] = _WeakValueDictionary()  # By address.
version = __version__ = "2.1"


class error(Exception):
    pass


def _checked_window(window: object) -> _Window:
    if not isinstance(window, _Window):
        raise TypeError(f"argument must be _curses.window, not {type(window).__name__}")
    return window


class panel:
    __slots__ = ("_address", "_window", "_user_value", "__weakref__")
    _address: int
    _window: _Window
    _user_value: object

    def __new__(cls) -> panel:
        raise TypeError("cannot create '_curses_panel.panel' instances")

    def __del__(self, delete: object = _lib.address("del_panel"), handle: type = _Handle) -> None:
        """A finaliser, and not a Handle of its own, because the window must still exist."""
        handle(self._address, delete)
        self._address = 0  # The library refuses a null panel.

    def _run(self, name: str, *arguments: object) -> None:
        if getattr(_lib, name + "_panel")(self._address, *arguments) == _ERR:
            raise error(f"{name}() returned ERR")

    def above(self) -> panel | None:
        return _panels.get(_lib.panel_above(self._address))

    def below(self) -> panel | None:
        return _panels.get(_lib.panel_below(self._address))

    def bottom(self) -> None:
        self._run("bottom")

    def top(self) -> None:
        self._run("top")

    def hide(self) -> None:
        self._run("hide")

    def show(self) -> None:
        self._run("show")

    def hidden(self) -> bool:
        return bool(_lib.panel_hidden(self._address))

    def move(self, y: int, x: int, /) -> None:
        self._run("move", *_coordinates((y, x)))

    def window(self) -> _Window:
        return self._window

    def replace(self, win: _Window, /) -> None:
        self._run("replace", _checked_window(win)._handle)
        self._window = win

    def set_userptr(self, obj: object, /) -> None:
        self._user_value = obj

    def userptr(self) -> object:
        if not hasattr(self, "_user_value"):
            raise error("no userptr set")
        return self._user_value


def new_panel(win: _Window, /) -> panel:
    address = _lib.new_panel(_checked_window(win)._handle)
    self = _panels[address] = object.__new__(panel)
    self._address, self._window = address, win
    return self


def bottom_panel() -> panel | None:
    _require("initscr")
    return _panels.get(_lib.panel_above(None))


def top_panel() -> panel | None:
    _require("initscr")
    return _panels.get(_lib.panel_below(None))


def update_panels() -> None:
    _require("initscr")
    _lib.update_panels()
