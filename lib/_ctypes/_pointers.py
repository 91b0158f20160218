"""Typed pointers."""

from __future__ import annotations

import sys
from _libffi import load, store, view
from _operator import index as to_index

from ._arrays import get_items
from ._data import (TYPE_CHECKING, Argument, CData, CDataType, Layout, blank, byref, get_part, keep, layout_of, root_of,
                    set_part)

if TYPE_CHECKING:
    from typing import Any

_pointer_type_cache: dict[object, Any] = {}


class PyCPointerType(CDataType):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, object], **keywords: Any) -> None:
        super().__init__(name, bases, namespace, **keywords)
        if bases == (CData,):
            return
        layout = cls._c_layout_ = Layout(8, 8, "B", "P")
        layout.is_pointer = layout.has_pointer = True
        layout.length = 2  # It keeps its target, and whatever that keeps.
        if hasattr(cls, "_type_"):
            cls.set_type(cls._type_)

    def set_type(cls: Any, kind: object, /) -> None:
        if cls._c_layout_ is None:
            raise TypeError("abstract class")
        if not isinstance(kind, type):
            raise TypeError("_type_ must be a type")
        target = layout_of(kind)
        if target is None:
            raise TypeError("_type_ must have storage info")
        cls._type_ = cls._c_layout_.item = kind
        cls._c_layout_.format = "&" + shaped_format(target)

    def from_param(cls, value: Any, /) -> Any:
        if value is None:
            return None
        if cls._c_layout_ is None:
            raise TypeError("abstract class")
        target = cls._c_layout_.item
        if isinstance(value, target):
            return byref(value)
        if isinstance(value, CData) and (item := value._c_layout_.item) and issubclass(item, target):
            return value
        if not isinstance(value, (Argument, cls)) and hasattr(value, "_as_parameter_"):
            return cls.from_param(value._as_parameter_)
        return super().from_param(value)


def shaped_format(layout: Layout) -> str:
    return f"({','.join(map(str, layout.shape))}){layout.format}" if layout.shape else layout.format


def _target_of(pointer: _Pointer) -> int:
    address: int = load(pointer._b_address_, "P")
    if not address:
        raise ValueError("NULL pointer access")
    return address


def _point(self: _Pointer, target: Any) -> None:
    kind = self._c_layout_.item
    if not isinstance(target, kind):
        raise TypeError(f"expected {kind.__name__} instead of {type(target).__name__}")
    store(self._b_address_, "P", target._b_address_)
    keep(self, 1, target)
    keep(self, 0, root_of(target)._objects)


def _positions(key: slice) -> range:
    step = 1 if key.step is None else to_index(key.step)
    if step == 0:
        raise ValueError("slice step cannot be zero")
    if key.start is None and step < 0:
        raise ValueError("slice start is required for step < 0")
    if key.stop is None:
        raise ValueError("slice stop is required")
    return range(key.start or 0, key.stop, step)


class _Pointer(CData, metaclass=PyCPointerType):
    __slots__ = ()

    def __new__(cls, /, *arguments: object, **keywords: object) -> Any:
        if cls._c_layout_ is None or cls._c_layout_.item is None:
            raise TypeError("Cannot create instance: has no _type_")
        return blank(cls)

    def __init__(self, *target: object, **ignored: object) -> None:
        if len(target) > 1:
            raise TypeError(f"POINTER expected at most 1 argument, got {len(target)}")
        if target:
            _point(self, target[0])

    @property
    def contents(self) -> Any:
        kind = self._c_layout_.item
        target = view(kind, _target_of(self), kind._c_layout_.size, self)
        target._b_index_ = 0
        return target

    @contents.setter
    def contents(self, target: object) -> None:
        _point(self, target)

    def __bool__(self) -> bool:
        return bool(load(self._b_address_, "P"))

    def __getitem__(self, key: Any) -> Any:
        kind = self._c_layout_.item
        if isinstance(key, slice):
            positions = _positions(key)
            return get_items(self, kind, _target_of(self) if positions else self._b_address_, positions)
        if not hasattr(key, "__index__"):
            raise TypeError("Pointer indices must be integer")
        key = to_index(key)
        return get_part(self, key, kind, _target_of(self) + key * kind._c_layout_.size)

    def __setitem__(self, key: int, value: object) -> None:
        kind, key = self._c_layout_.item, to_index(key)
        set_part(self, key, kind, _target_of(self) + key * kind._c_layout_.size, value)

    def __delitem__(self, key: object) -> None:
        raise TypeError("Pointer does not support item deletion")


def POINTER(kind: object, /) -> Any:
    if kind in _pointer_type_cache:
        return _pointer_type_cache[kind]
    namespace = {"__module__": sys._getframe(1).f_globals.get("__name__")}
    if isinstance(kind, str):  # To be completed by set_type().
        result = PyCPointerType(f"LP_{kind}", (_Pointer,), namespace)
        return _pointer_type_cache.setdefault(id(result), result)
    if not isinstance(kind, type):
        raise TypeError("must be a ctypes type")
    result = PyCPointerType(f"LP_{kind.__name__}", (_Pointer,), {**namespace, "_type_": kind})
    return _pointer_type_cache.setdefault(kind, result)


def pointer(target: object, /) -> Any:
    kind = type(target)
    if kind not in _pointer_type_cache:
        POINTER(kind).__module__ = sys._getframe(1).f_globals.get("__name__")
    return _pointer_type_cache[kind](target)


def cast(address: object, source: object, kind: Any) -> Any:
    layout = layout_of(kind)
    if layout is None or not layout.is_pointer:
        raise TypeError("cast() argument 2 must be a pointer type, not "
                        + (kind if isinstance(kind, type) else type(kind)).__name__)
    result = kind()
    if isinstance(source, CData):
        root_of(source)
        if source._objects is None:
            source._objects = {}
        result._objects = source._objects
        if type(result._objects) is dict:
            result._objects[id(source)] = source
    elif not isinstance(address, int):  # Bytes, or a str's wide copy.
        keep(result, 0, address)
    store(result._b_address_, "P", address)
    return result
