"""Structures and unions. Bit fields are placed as CPython 3.11 places them, which is not always as C does."""

from __future__ import annotations

import sys
from _operator import index as to_index

from ._arrays import load_text, store_text
from ._data import TYPE_CHECKING, CData, CDataType, Layout, get_part, layout_of, set_part
from ._pointers import shaped_format
from ._scalars import wide_bytes

if TYPE_CHECKING:
    from typing import Any

_INTEGERS = "bBhHiIlLqQ?"
_LARGEST_IN_REGISTERS = 64  # No machine cares what the members of a larger structure are.


class CField:
    __slots__ = ("_kind", "_offset", "_index", "_bits", "_shift", "_text")

    def __init__(self, kind: Any, offset: int, index: int, bits: int = 0, shift: int = 0) -> None:
        self._kind, self._offset, self._index, self._bits, self._shift = kind, offset, index, bits, shift
        layout = kind._c_layout_
        self._text = code if layout.shape and (code := layout.item._c_layout_.code) in ("c", "u") else ""

    @property
    def offset(self) -> int:
        return self._offset

    @property
    def size(self) -> int:
        return self._bits << 16 | self._shift if self._bits else int(self._kind._c_layout_.size)

    def __get__(self, record: CData | None, owner: object = None) -> Any:
        if record is None:
            return self
        if not isinstance(record, CData):
            raise TypeError("not a ctype instance")
        address, layout = record._b_address_ + self._offset, self._kind._c_layout_
        if self._text:
            return load_text(self._text, address, layout.size)
        if not self._bits or layout.code == "?":
            return get_part(record, self._index, self._kind, address)
        value = layout.load(address) >> self._shift & (1 << self._bits) - 1
        return value - (1 << self._bits) if layout.code.islower() and value >> self._bits - 1 else value

    def __set__(self, record: CData, value: Any) -> None:
        if not isinstance(record, CData):
            raise TypeError("not a ctype instance")
        address, layout = record._b_address_ + self._offset, self._kind._c_layout_
        if self._text == "c":
            if not isinstance(value, bytes):
                raise TypeError(f"expected bytes, {type(value).__name__} found")
            value = value.partition(b"\0")[0]
            if len(value) > layout.size:
                raise ValueError(f"bytes too long ({len(value)}, maximum length {layout.size})")
            store_text(address, layout.size, value, 1)
        elif self._text:
            if not isinstance(value, str):
                raise TypeError(f"unicode string expected instead of {type(value).__name__} instance")
            if len(value) > layout.length:
                raise ValueError(f"string too long ({len(value)}, maximum length {layout.length})")
            store_text(address, layout.size, wide_bytes(value), 4)
        elif self._bits and layout.code != "?":
            mask = (1 << self._bits) - 1 << self._shift
            number = value.value if isinstance(value, self._kind) else to_index(value)
            layout.store(address, layout.load(address) & ~mask | number << self._shift & mask)
        else:
            set_part(record, self._index, self._kind, address, value)

    def __delete__(self, record: CData) -> None:
        raise TypeError("can't delete attribute")

    def __repr__(self) -> str:
        place = f":{self._shift}, bits={self._bits}" if self._bits else f", size={self.size}"
        return f"<Field type={self._kind.__name__}, ofs={self._offset}{place}>"


def _read_field(entry: Any, index: int) -> tuple[str, Any, int]:
    if not (isinstance(entry, tuple) and len(entry) in (2, 3) and isinstance(entry[0], str)
            and all(isinstance(bits, int) for bits in entry[2:])):
        raise TypeError("'_fields_' must be a sequence of (name, C type) pairs")
    layout = layout_of(entry[1])
    if layout is None:
        raise TypeError(f"second item in _fields_ tuple (index {index}) must be a C type")
    if len(entry) == 2:
        return entry[0], entry[1], 0
    if not layout.code or layout.code not in _INTEGERS:
        raise TypeError(f"bit fields not allowed for type {entry[1].__name__}")
    if not 0 < entry[2] <= 8 * layout.size:
        raise ValueError("number of bits invalid for bit field")
    return entry[0], entry[1], entry[2]


def _members(layout: Layout) -> tuple[object, ...]:
    """A field as libffi sees it, which knows no arrays."""
    if layout.shape:
        return _members(layout.item._c_layout_) * min(layout.length, _LARGEST_IN_REGISTERS)
    return (layout.passed_as,) if layout.size else ()


def _lay_out(cls: Any, fields: Any, is_union: bool) -> None:
    layout = cls._c_layout_
    if layout is None:
        raise TypeError("ctypes state is not initialized")
    if layout.is_final:
        raise AttributeError("_fields_ is final")
    pack = getattr(cls, "_pack_", 0)
    if not isinstance(pack, int) or not 0 <= pack < 1 << 31:
        raise ValueError("_pack_ must be a non-negative integer")
    if not hasattr(fields, "__len__") or not hasattr(fields, "__getitem__"):
        raise TypeError("'_fields_' must be a sequence of pairs")
    entries = [_read_field(entry, index) for index, entry in enumerate(fields)]
    if any(kind is cls for _, kind, _ in entries):
        layout.is_final = True
        raise AttributeError("Structure or union cannot contain itself")
    is_big_endian = hasattr(cls, "_swappedbytes_") == (sys.byteorder == "little")
    end = size = layout.size
    alignment, members, format = max(layout.alignment, 1), list(layout.passed_as), ""
    offset = unit_bits = used_bits = 0  # Of the integer that bit fields are now sharing.
    for index, (name, kind, bits) in enumerate(entries, layout.length):
        field = kind._c_layout_
        field.is_final = True
        field_alignment = max(min(pack, field.alignment) if pack else field.alignment, 1)
        if is_union:
            end = unit_bits = 0
        if bits and unit_bits and used_bits + bits <= max(unit_bits, 8 * field.size):
            unit_bits = max(unit_bits, 8 * field.size)
            end = offset + unit_bits // 8
            place = end - field.size
        else:
            place = offset = end + -end % field_alignment
            end, unit_bits, used_bits = offset + field.size, 8 * field.size if bits else 0, 0
            members += _members(field)
        shift = unit_bits - used_bits - bits if is_big_endian else used_bits
        type.__setattr__(cls, name, CField(kind, place, index, bits, shift if bits else 0))
        used_bits += bits
        size, alignment = max(size, end), max(alignment, field_alignment)
        format += f"{shaped_format(field)}:{name}:"
        layout.has_pointer |= field.has_pointer
        layout.has_union |= field.has_union
        layout.has_bit_field |= bits > 0
    layout.size, layout.alignment = size + -size % alignment, alignment
    layout.length += len(entries)
    layout.format = "B" if is_union or hasattr(cls, "_pack_") else f"T{{{format}}}"
    layout.passed_as = _union_members(layout, members) if is_union else tuple(members)
    layout.is_final = True
    _lift_anonymous_fields(cls)


def _union_members(layout: Layout, members: list[object]) -> tuple[object, ...]:
    """A structure that travels in the same registers: floating ones only if every member is floating."""
    letters = set(filter(str.isalpha, repr(members)))
    codes = {4: "f", 8: "d"} if letters <= {"f", "d"} else {1: "B", 2: "H", 4: "I", 8: "L"}
    return (codes.get(layout.alignment, "g"),) * (layout.size // layout.alignment)


def _lift_anonymous_fields(cls: Any) -> None:
    names = getattr(cls, "_anonymous_", ())
    if not hasattr(names, "__iter__"):
        raise TypeError("_anonymous_ must be a sequence")
    for name in names:
        field = getattr(cls, name)
        if not isinstance(field, CField):
            raise AttributeError(f"'{name}' is specified in _anonymous_ but not in _fields_")
        _lift(cls, field._kind, field._offset, field._index)


def _lift(cls: type, inner: Any, offset: int, index: int) -> None:
    for name, *_ in inner._fields_:
        field = getattr(inner, name)
        if name in getattr(inner, "_anonymous_", ()):
            _lift(cls, field._kind, offset + field._offset, index + field._index)
        else:
            type.__setattr__(cls, name, CField(field._kind, offset + field._offset, index + field._index, field._bits,
                                               field._shift))


class _RecordType(CDataType):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, object], **keywords: Any) -> None:
        super().__init__(name, bases, namespace, **keywords)
        inherited = cls._c_layout_
        if bases == (CData,) or "_abstract_" in namespace:
            return
        layout = cls._c_layout_ = Layout(0, 0, "B", ())
        layout.has_union = isinstance(cls, UnionType)
        if inherited is not None:
            vars(layout).update(vars(inherited), is_final=False)
            inherited.is_final = True
        if "_fields_" in namespace:
            cls._fields_ = namespace["_fields_"]

    def __setattr__(cls, name: str, value: object) -> None:
        if name == "_fields_":
            _lay_out(cls, value, isinstance(cls, UnionType))
        super().__setattr__(name, value)


class PyCStructType(_RecordType):
    pass


class UnionType(_RecordType):
    pass


def _initialize(self: CData, /, *values: object, **named: object) -> None:
    if values:
        names = [entry[0] for cls in reversed(type(self).__mro__) for entry in vars(cls).get("_fields_", ())]
        for name, value in zip(names, values):
            if name in named:
                raise TypeError(f"duplicate values for field {name!r}")
            setattr(self, name, value)
        if len(values) > len(names):
            raise TypeError("too many initializers")
    for name, value in named.items():
        setattr(self, name, value)


class Structure(CData, metaclass=PyCStructType):
    __slots__ = ()
    __init__ = _initialize


class Union(CData, metaclass=UnionType):
    __slots__ = ()
    __init__ = _initialize
