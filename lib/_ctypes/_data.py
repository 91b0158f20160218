"""What all C data objects share: their type's description, their memory, and the objects that it points into."""

from __future__ import annotations

import _libffi
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Layout:
    """How a concrete type lies in memory. Each has its own as `_c_layout_`; an abstract one has None."""

    code = ""  # A scalar's letter.
    is_plain = False  # Reading one gives a Python value rather than a data object.
    is_final = False  # Something depends on the layout, so fields can no longer be given.
    is_pointer = has_pointer = has_union = has_bit_field = False
    item: Any = None  # The type of an array's items, or of what a pointer points to.
    shape: tuple[int, ...] = ()
    length = 0
    load: Any = None  # For a scalar: load(address), and store(address, value), which gives what to keep alive.
    store: Any = None

    def __init__(self, size: int, alignment: int, format: str, passed_as: object) -> None:
        self.size, self.alignment, self.format, self.passed_as = size, alignment, format, passed_as


def layout_of(kind: object) -> Layout | None:
    return kind._c_layout_ if isinstance(kind, CDataType) else None


class Argument:
    """A value made ready for a call, by from_param() or byref()."""

    __slots__ = ("code", "value", "_obj")

    def __init__(self, code: str, value: Any, kept: object = None) -> None:
        self.code, self.value, self._obj = code, value, kept

    def __repr__(self) -> str:
        if self.code in "zZP":
            address = _libffi.address_of(self.value)
            return f"<cparam '{self.code}' ({hex(address) if address else '(nil)'})>"
        if self.code in "?guO":
            return f"<cparam '{self.code}' at {id(self):#x}>"
        return f"<cparam '{self.code}' ({repr(self.value).removeprefix('b')})>"


Argument.__name__ = Argument.__qualname__ = "CArgObject"
Argument.__module__ = "builtins"


class CDataType(type):
    _c_layout_: Any = None

    def __mul__(cls, length: int) -> Any:
        from ._arrays import array_type
        return array_type(cls, length) if hasattr(length, "__index__") else NotImplemented

    __rmul__ = __mul__

    def from_address(cls: Any, address: int, /) -> Any:
        if not isinstance(address, int):
            raise TypeError("integer expected")
        sys.audit("ctypes.cdata", address)
        return _libffi.view(cls, address, final_layout(cls).size)

    def from_buffer(cls: Any, source: Any, offset: int = 0, /) -> Any:
        size = final_layout(cls).size
        view = memoryview(source)
        if view.readonly:
            raise TypeError("underlying buffer is not writable")
        if not view.c_contiguous:
            raise TypeError("underlying buffer is not C contiguous")
        _check_room(view, offset, size)
        result: Any = _libffi.view(cls, _libffi.address_of(view) + offset, size)
        keep(result, -1, view)
        return result

    def from_buffer_copy(cls, source: Any, offset: int = 0, /) -> Any:
        size = final_layout(cls).size
        with memoryview(source) as view:
            _check_room(view, offset, size)
            result = blank(cls)
            _libffi.write(result._b_address_, _libffi.read(_libffi.address_of(view) + offset, size))
        return result

    def in_dll(cls, library: Any, name: str, /) -> Any:
        sys.audit("ctypes.dlsym", library, name)
        try:
            return cls.from_address(_libffi.dlsym(library._handle, name))
        except OSError as error:
            raise ValueError(str(error)) from None

    def from_param(cls, value: Any, /) -> Any:
        if isinstance(value, cls):
            return value
        if isinstance(value, Argument):
            item = cls._c_layout_ and cls._c_layout_.item
            if item and isinstance(value._obj, item):
                return value
            raise TypeError(f"expected {cls.__name__} instance instead of pointer to {type(value._obj).__name__}")
        if hasattr(value, "_as_parameter_"):
            return CDataType.from_param(cls, value._as_parameter_)
        raise TypeError(f"expected {cls.__name__} instance instead of {type(value).__name__}")


def _check_room(view: memoryview, offset: int, size: int) -> None:
    if offset < 0:
        raise ValueError("offset cannot be negative")
    if size > view.nbytes - offset:
        raise ValueError(f"Buffer size too small ({view.nbytes} instead of at least {size + offset} bytes)")
    sys.audit("ctypes.cdata/buffer", _libffi.address_of(view), view.nbytes, offset)


def final_layout(kind: Any) -> Layout:
    layout: Layout | None = kind._c_layout_
    if layout is None:
        raise TypeError("abstract class")
    layout.is_final = True
    return layout


def blank(kind: Any, /, *arguments: object, **keywords: object) -> Any:
    self = _libffi.view(kind, 0, 0)
    _libffi.allocate(self, final_layout(kind).size)
    return self


class CData(_libffi.Memory):
    __slots__ = ("_b_index_",)  # Its position within _b_base_.
    _b_index_: int
    _c_layout_: Any = None
    __new__ = blank

    def __hash__(self) -> int:
        raise TypeError("unhashable type")

    def __ctypes_from_outparam__(self) -> Any:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._c_layout_.has_pointer:
            raise ValueError("ctypes objects containing pointers cannot be pickled")
        return _unpickle, (type(self), (self.__dict__, contents(self)))

    def __setstate__(self, attributes: dict[str, object], data: bytes) -> None:
        _libffi.write(self._b_address_, data[:self._b_size_])
        self.__dict__.update(attributes)

    def _describe_buffer_(self) -> tuple[bytes, int, bytes]:
        layout = element = self._c_layout_
        while element.shape:
            element = element.item._c_layout_
        return layout.format.encode(), element.size, b"".join(n.to_bytes(8, sys.byteorder) for n in layout.shape)


CData.__name__ = CData.__qualname__ = "_CData"


def _unpickle(kind: Any, state: tuple[Any, ...]) -> Any:
    self = kind.__new__(kind)
    self.__setstate__(*state)
    return self


def contents(data: CData) -> bytes:
    return _libffi.read(data._b_address_, data._b_size_)


def root_of(data: CData) -> CData:
    """The outermost object, which keeps things alive for all that lie within it."""
    while data._b_base_ is not None:
        data = data._b_base_
    if data._objects is None and data._c_layout_.length:
        data._objects = {}
    return data


def keep(data: CData, index: int, kept: object) -> None:
    """Keep an object alive for as long as part `index` of `data` points into it."""
    if kept is None:
        return
    root = root_of(data)
    if type(root._objects) is not dict:
        root._objects = kept
        return
    key = f"{index & 0xffffffff:x}"
    while data is not root:
        key += f":{data._b_index_ & 0xffffffff:x}"
        data = data._b_base_
    root._objects[key] = kept


def get_part(owner: CData, index: int, kind: Any, address: int) -> Any:
    layout = kind._c_layout_
    if layout.is_plain:
        return layout.load(address)
    part = _libffi.view(kind, address, layout.size, owner)
    part._b_index_ = index
    return part


def set_part(owner: CData, index: int, kind: Any, address: int, value: Any) -> None:
    layout = kind._c_layout_
    kept: object = None
    if not isinstance(value, CData):
        if layout.code:
            kept = layout.store(address, value)
        elif isinstance(value, tuple):
            try:
                value = kind(*value)
            except Exception as error:
                raise RuntimeError(f"({kind.__name__}) {type(error).__name__}: {error}") from None
            return set_part(owner, index, kind, address, value)
        elif value is None and layout.is_pointer and layout.item:
            _libffi.store(address, "P", None)
        else:
            raise TypeError(f"expected {kind.__name__} instance, got {type(value).__name__}")
    elif isinstance(value, kind):
        _libffi.write(address, _libffi.read(value._b_address_, layout.size))
        kept = root_of(value)._objects
    elif layout.is_pointer and value._c_layout_.shape and value._c_layout_.item is layout.item:
        _libffi.store(address, "P", value._b_address_)
        kept = (root_of(value)._objects, value)
    else:
        raise TypeError(f"incompatible types, {type(value).__name__} instance instead of {kind.__name__} instance")
    if kept is not None:
        keep(owner, index, kept)


def sizeof(thing: object, /) -> int:
    if isinstance(thing, CData):
        return int(thing._b_size_)
    if layout := layout_of(thing):
        return layout.size
    raise TypeError("this type has no size")


def alignment(thing: object, /) -> int:
    if layout := layout_of(thing) or layout_of(type(thing)):
        return layout.alignment
    raise TypeError("no alignment info")


def buffer_info(thing: object, /) -> tuple[str, int, tuple[int, ...]]:
    if layout := layout_of(thing) or layout_of(type(thing)):
        return layout.format, len(layout.shape), layout.shape
    raise TypeError("not a ctypes type or object")


def addressof(data: CData, /) -> int:
    if not isinstance(data, CData):
        raise TypeError("invalid type")
    sys.audit("ctypes.addressof", data)
    return int(data._b_address_)


def byref(data: CData, offset: int = 0, /) -> Argument:
    if not isinstance(data, CData):
        raise TypeError(f"byref() argument must be a ctypes instance, not '{type(data).__name__}'")
    return Argument("P", data._b_address_ + offset, data)


def resize(data: CData, size: int, /) -> None:
    if not isinstance(data, CData):
        raise TypeError("excepted ctypes instance")
    if size < data._c_layout_.size:
        raise ValueError(f"minimum size is {data._c_layout_.size}")
    if not data._b_needsfree_:
        raise ValueError("Memory cannot be resized because this object doesn't own it")
    _libffi.allocate(data, size)
