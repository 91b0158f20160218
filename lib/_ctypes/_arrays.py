"""Arrays, and the strings that arrays of characters hold."""

from __future__ import annotations

import sys
from _libffi import read, write
from _operator import index as to_index
from _weakref import ref
from types import GenericAlias

from ._data import TYPE_CHECKING, CData, CDataType, Layout, contents, get_part, layout_of, set_part
from ._scalars import wide_bytes, wide_text_at

if TYPE_CHECKING:
    from typing import Any

_known_types: dict[tuple[type, int], Any] = {}


def load_text(code: str, address: int, size: int) -> bytes | str:
    if code == "c":
        return read(address, size).partition(b"\0")[0]
    # What follows the terminator need not be text.
    return wide_text_at(address, [*memoryview(read(address, size // 4 * 4)).cast("i"), 0].index(0))


def store_text(address: int, size: int, data: bytes, unit: int) -> None:
    write(address, (data + bytes(unit))[:size])


def _get_value(self: Array) -> bytes | str:
    return load_text(self._c_layout_.item._c_layout_.code, self._b_address_, self._b_size_)


def _set_bytes(self: Array, value: object) -> None:
    if not isinstance(value, bytes):
        raise TypeError(f"bytes expected instead of {type(value).__name__} instance")
    if len(value) > self._b_size_:
        raise ValueError("byte string too long")
    store_text(self._b_address_, self._b_size_, value, 1)


def _set_text(self: Array, value: object) -> None:
    if not isinstance(value, str):
        raise TypeError(f"unicode string expected instead of {type(value).__name__} instance")
    if 4 * len(value) > self._b_size_:
        raise ValueError("string too long")
    store_text(self._b_address_, self._b_size_, wide_bytes(value), 4)


def _set_raw(self: Array, value: Any) -> None:
    with memoryview(value) as view:
        if view.nbytes > self._b_size_:
            raise ValueError("byte string too long")
        write(self._b_address_, view)


def _refuse_deletion(self: Array) -> None:
    raise TypeError("can't delete attribute")


class PyCArrayType(CDataType):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, object], **keywords: Any) -> None:
        super().__init__(name, bases, namespace, **keywords)
        if bases == (CData,):
            return
        if not hasattr(cls, "_length_"):
            raise AttributeError("class must define a '_length_' attribute")
        length = cls._length_
        if not isinstance(length, int):
            raise TypeError("The '_length_' attribute must be an integer")
        if length < 0:
            raise ValueError("The '_length_' attribute must not be negative")
        if length > sys.maxsize:
            raise OverflowError("The '_length_' attribute is too large")
        if not hasattr(cls, "_type_"):
            raise AttributeError("class must define a '_type_' attribute")
        item = layout_of(cls._type_)
        if item is None:
            raise TypeError("_type_ must have storage info")
        if item.size * length > sys.maxsize:
            raise OverflowError("array too large")
        layout = cls._c_layout_ = Layout(item.size * length, item.alignment, item.format, "P")
        layout.item, layout.length, layout.shape = cls._type_, length, (length, *item.shape)
        layout.has_pointer = item.has_pointer
        if item.code == "c" and "raw" not in namespace:
            cls.raw = property(contents, _set_raw)
        if item.code in ("c", "u") and "value" not in namespace:
            cls.value = property(_get_value, _set_bytes if item.code == "c" else _set_text, _refuse_deletion)


def get_items(owner: CData, kind: Any, start: int, positions: range) -> Any:
    """A slice of an array or of what a pointer points to."""
    item = kind._c_layout_
    if item.code == "c" and positions.step == 1:
        return read(start + positions.start, len(positions))
    if item.code in ("c", "u"):
        empty: Any = "" if item.code == "u" else b""
        return empty.join([item.load(start + i * item.size) for i in positions])
    return [get_part(owner, i, kind, start + i * item.size) for i in positions]


class Array(CData, metaclass=PyCArrayType):
    __slots__ = ()

    def __class_getitem__(cls, item: object) -> GenericAlias:
        return GenericAlias(cls, item)

    def __init__(self, *values: object, **ignored: object) -> None:
        for position, value in enumerate(values):
            self[position] = value

    def __len__(self) -> int:
        return int(self._c_layout_.length)

    def __getitem__(self, key: Any) -> Any:
        layout = self._c_layout_
        if isinstance(key, slice):
            return get_items(self, layout.item, self._b_address_, range(layout.length)[key])
        key = _position(key, layout.length)
        return get_part(self, key, layout.item, self._b_address_ + key * layout.item._c_layout_.size)

    def __setitem__(self, key: Any, value: Any) -> None:
        layout = self._c_layout_
        size = layout.item._c_layout_.size
        if not isinstance(key, slice):
            key = _position(key, layout.length)
            return set_part(self, key, layout.item, self._b_address_ + key * size, value)
        positions = range(layout.length)[key]
        if not hasattr(value, "__len__") or len(value) != len(positions):
            raise ValueError("Can only assign sequence of same size")
        for source, position in enumerate(positions):
            set_part(self, position, layout.item, self._b_address_ + position * size, value[source])

    def __delitem__(self, key: object) -> None:
        raise TypeError("Array does not support item deletion")


def _position(key: Any, length: int) -> int:
    if type(key) is not int:
        if not hasattr(key, "__index__"):
            raise TypeError("indices must be integers")
        key = to_index(key)
    if not -length <= key < length:
        raise IndexError("invalid index")
    return int(key % length)


def array_type(item: type, length: int) -> Any:
    key = item, (length := to_index(length))
    if length < 0:
        raise ValueError(f"Array length must be >= 0, not {length}")
    if (known := _known_types.get(key)) and (kind := known()):
        return kind
    module = sys._getframe(2).f_globals.get("__name__")
    kind = PyCArrayType(f"{item.__name__}_Array_{length}", (Array,),
                        {"_length_": length, "_type_": item, "__module__": module})
    _known_types[key] = ref(kind, lambda _, forget=_known_types.pop: forget(key, None))  # type: ignore[misc]
    return kind
