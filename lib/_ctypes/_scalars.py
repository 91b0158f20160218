"""Numbers, characters, strings and untyped pointers: the types with a letter as their `_type_`."""

from __future__ import annotations

import _libffi
import sys
from _libffi import load, read, store, write

from ._data import TYPE_CHECKING, Argument, CData, CDataType, Layout, keep

if TYPE_CHECKING:
    from typing import Any

_SIZES = dict(c=1, b=1, B=1, h=2, H=2, i=4, I=4, l=8, L=8, d=8, f=4, u=4, z=8, Z=8, q=8, Q=8, P=8, O=8, g=16, v=2)
_SIZES["?"] = 1
NATIVE_CODES = dict(c="b", u="i", z="P", Z="P", q="l", Q="L", v="h")
_ORDERS = "<>" if sys.byteorder == "little" else "><"  # This machine's, then the other.
_WIDE = f"utf-32-{sys.byteorder[0]}e"
_wcslen = _libffi.dlsym(0, "wcslen")
_measure = _libffi.Signature("LP", False).call


def wide_bytes(text: str) -> bytes:
    return text.encode(_WIDE, "surrogatepass")


def wide_text_at(address: int, length: int = -1) -> str:
    return read(address, 4 * (_measure(_wcslen, address) if length == -1 else length)).decode(_WIDE, "surrogatepass")


def _store_char(address: int, value: Any) -> None:
    if isinstance(value, (bytes, bytearray)) and len(value) == 1:
        value = value[0]
    if not isinstance(value, int) or not 0 <= value < 256:
        raise TypeError("one character bytes, bytearray or integer expected")
    store(address, "B", value)


def _store_wide_char(address: int, value: object) -> object:
    if not isinstance(value, str):
        raise TypeError(f"unicode string expected instead of {type(value).__name__} instance")
    if len(value) != 1:
        raise TypeError("one character unicode string expected")
    store(address, "i", ord(value))
    return None


def _store_string(address: int, value: object) -> object:
    if value is not None and not isinstance(value, (bytes, int)):
        raise TypeError(f"bytes or integer address expected instead of {type(value).__name__} instance")
    store(address, "P", value)
    return value if isinstance(value, bytes) else None


def _store_wide_string(address: int, value: object) -> object:
    if isinstance(value, str):
        return _store_string(address, wide_bytes(value + "\0"))
    if value is not None and not isinstance(value, int):
        raise TypeError(f"unicode string or integer address expected instead of {type(value).__name__} instance")
    return _store_string(address, value)


def _store_address(address: int, value: object) -> None:
    if value is not None and not isinstance(value, int):
        raise TypeError("cannot be converted to pointer")
    store(address, "P", value)


def _store_object(address: int, value: object) -> object:
    store(address, "O", value)
    return value


_ACCESSORS: dict[str, tuple[Any, Any]] = {
    "c": (lambda address: read(address, 1), _store_char),
    "u": (lambda address: chr(load(address, "i")), _store_wide_char),
    "z": (lambda address: read(text) if (text := load(address, "P")) else None, _store_string),
    "Z": (lambda address: wide_text_at(text) if (text := load(address, "P")) else None, _store_wide_string),
    "P": (lambda address: load(address, "P") or None, _store_address),
    "O": (lambda address: load(address, "O"), _store_object),
    "v": (lambda address: load(address, "h") != 0, lambda address, value: store(address, "h", -bool(value))),
}


def scalar_layout(code: str, is_swapped: bool) -> Layout:
    size, native = _SIZES[code], NATIVE_CODES.get(code, code)
    layout = Layout(size, size, _ORDERS[is_swapped] + {"l": "q", "L": "Q"}.get(code, code), native)
    layout.code = code
    layout.has_pointer = layout.is_pointer = code in "zZPO"

    def store_swapped(address: int, value: object) -> None:
        store(address, native, value)
        write(address, read(address, size)[::-1])

    if code in _ACCESSORS:
        layout.load, layout.store = _ACCESSORS[code]
    elif is_swapped:
        layout.load, layout.store = lambda address: load(read(address, size)[::-1], native), store_swapped
    else:
        layout.load = lambda address: load(address, native)
        layout.store = lambda address, value: store(address, native, value)
    return layout


def _pointer_argument(code: str, value: Any) -> object:
    """What else c_char_p, c_wchar_p and c_void_p take as an argument; None for anything unsuitable."""
    if isinstance(value, bytes) and code != "Z":
        return Argument("z", value, value)
    if isinstance(value, str) and code != "z":
        return Argument("Z", text := wide_bytes(value + "\0"), text)
    if isinstance(value, int) and code == "P":
        return Argument("P", value)
    character = "c" if code == "z" else "u"
    if isinstance(value, Argument):
        if code == "P":
            return value if value.code == "P" else None
        return value if isinstance(value._obj, CData) and value._obj._c_layout_.code == character else None
    if isinstance(value, CData):
        layout = value._c_layout_
        if code == "P":
            return value if layout.shape or (layout.is_pointer and layout.code != "O") else None
        return value if layout.item and layout.item._c_layout_.code == character else None
    return None


class PyCSimpleType(CDataType):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, object], **keywords: Any) -> None:
        super().__init__(name, bases, namespace, **keywords)
        if bases == (CData,):
            return
        if not hasattr(cls, "_type_"):
            raise AttributeError("class must define a '_type_' attribute")
        code = cls._type_
        if not isinstance(code, str):
            raise TypeError("class must define a '_type_' string attribute")
        if len(code) != 1:
            raise ValueError("class must define a '_type_' attribute which must be a string of length 1")
        if code not in _SIZES:
            raise AttributeError("class must define a '_type_' attribute which must be\n"
                                 "a single character string containing one of 'cbBhHiIlLdfuzZqQP?XOvg'.")
        cls._c_layout_ = scalar_layout(code, False)
        cls._c_layout_.is_plain = cls.__base__ is _SimpleCData
        if type(cls) is PyCSimpleType and code in "hHiIlLqQfd":
            order, other = ("le", "be") if sys.byteorder == "little" else ("be", "le")
            twin: Any = type.__new__(PyCSimpleType, f"{name}_{other}", bases, {
                key: value for key, value in namespace.items() if key not in ("__classcell__", "__qualname__")})
            twin._c_layout_ = scalar_layout(code, True)
            twin._c_layout_.is_plain = cls._c_layout_.is_plain
            for each in (cls, twin):
                setattr(each, f"__ctype_{order}__", cls)
                setattr(each, f"__ctype_{other}__", twin)

    def from_param(cls, value: Any, /) -> Any:
        if isinstance(value, cls):
            return value
        layout = cls._c_layout_
        if layout is None:
            raise TypeError("abstract class")
        if layout.code in "zZP":
            if value is None:
                return None
            if (argument := _pointer_argument(layout.code, value)) is not None:
                return argument
        elif layout.code == "O":
            return Argument("O", value, value)
        else:
            place = bytearray(16)
            try:
                layout.store(place, value)
                return Argument(layout.code, layout.load(place))
            except Exception:
                pass
        if hasattr(value, "_as_parameter_"):
            return PyCSimpleType.from_param(cls, value._as_parameter_)
        raise TypeError("wrong type")


class _SimpleCData(CData, metaclass=PyCSimpleType):
    __slots__ = ()

    def __init__(self, *value: object, **ignored: object) -> None:
        if len(value) > 1:
            raise TypeError(f"__init__ expected at most 1 argument, got {len(value)}")
        if value:
            keep(self, 0, self._c_layout_.store(self._b_address_, value[0]))

    @property
    def value(self) -> Any:
        return self._c_layout_.load(self._b_address_)

    @value.setter
    def value(self, value: object) -> None:
        keep(self, 0, self._c_layout_.store(self._b_address_, value))

    @value.deleter
    def value(self) -> None:
        raise TypeError("can't delete attribute")

    def __bool__(self) -> bool:
        return any(read(self._b_address_, self._b_size_))

    def __ctypes_from_outparam__(self) -> Any:
        return self.value if self._c_layout_.is_plain else self

    def __repr__(self) -> str:
        if self._c_layout_.is_plain:
            return f"{type(self).__name__}({self.value!r})"
        return f"<{type(self).__name__} object at {id(self):#x}>"
