"""Function pointers: calls to C, and Python functions that C can call."""

from __future__ import annotations

import _libffi
import sys
from _libffi import load, store

from ._data import TYPE_CHECKING, Argument, CData, CDataType, Layout, blank, contents, keep, layout_of
from ._scalars import NATIVE_CODES, PyCSimpleType, wide_bytes

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FUNCFLAG_CDECL, FUNCFLAG_PYTHONAPI, FUNCFLAG_USE_ERRNO, FUNCFLAG_USE_LASTERROR = 1, 4, 8, 16
MOST_ARGUMENTS = 1024
ERRNO = "ctypes errno"
_IN, _OUT, _LOCALE = 1, 2, 4  # In paramflags.
_NUMBERS = "bBhHiIlLqQfdg?"
# The letters of the scalars to which _libffi converts a value of each type just as from_param() would.
_TAKEN_AS_IT_IS = {int: "bBhHiIlLqQ?P", bool: _NUMBERS, float: "fdg", bytes: "zP", type(None): "zZP"}
_UNSET: Any = object()
_signatures: dict[tuple[object, ...], _libffi.Signature] = {}
_intrinsics: dict[int, Callable[..., object]] = {}


class ArgumentError(Exception):
    __module__ = "ctypes"


def intrinsic(function: Callable[..., object]) -> int:
    """An address that stands for a Python function. `ctypes` expects cast() and string_at() to be C functions."""
    _intrinsics[id(function)] = function
    return id(function)


def _signature(flags: int, types: list[object]) -> _libffi.Signature:
    key = (flags, *types)
    if key not in _signatures:
        _signatures[key] = _libffi.Signature(types, not flags & FUNCFLAG_PYTHONAPI,
                                             ERRNO if flags & FUNCFLAG_USE_ERRNO else None)
    return _signatures[key]


def _converters(kinds: Any) -> list[Any]:
    if not hasattr(kinds, "__iter__"):
        raise TypeError("_argtypes_ must be a sequence of types")
    kinds = tuple(kinds)
    if len(kinds) > MOST_ARGUMENTS:
        raise ArgumentError(f"_argtypes_ has too many arguments ({len(kinds)}), maximum is {MOST_ARGUMENTS}")
    for position, kind in enumerate(kinds, 1):
        if not hasattr(kind, "from_param"):
            raise TypeError(f"item {position} in _argtypes_ has no from_param method")
    return [kind.from_param for kind in kinds]


def _native_value(data: CData) -> object:
    layout = data._c_layout_
    if layout.shape:
        return data._b_address_
    return load(data._b_address_, layout.passed_as) if type(layout.passed_as) is str else contents(data)


def _to_native(value: Any, position: int) -> tuple[object, object]:
    """An argument's C type and value, as _libffi takes them."""
    if type(value) is Argument:
        code = value.code
        return NATIVE_CODES.get(code, code), ord(value.value) if code in "cu" else value.value
    if isinstance(value, CData):
        return value._c_layout_.passed_as, _native_value(value)
    if value is None or isinstance(value, bytes):
        return "P", value
    if isinstance(value, int):
        if not -1 << 63 <= value < 1 << 64:
            raise OverflowError("int too long to convert")
        return "i", value
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("embedded null character")
        return "P", wide_bytes(value + "\0")
    if hasattr(value, "_as_parameter_"):
        return _to_native(value._as_parameter_, position)
    raise TypeError(f"Don't know how to convert parameter {position}")


def _from_native(kind: Any, value: object) -> Any:
    layout = kind._c_layout_
    if layout.is_plain and layout.code in _NUMBERS + "O":
        return value
    data = blank(kind)
    if type(layout.passed_as) is str:
        store(data._b_address_, layout.passed_as, value)
    else:
        _libffi.write(data._b_address_, value)
    if layout.code == "O":
        keep(data, 0, value)
    return layout.load(data._b_address_) if layout.is_plain else data


def _make_callback(cls: Any, function: Callable[..., object]) -> _libffi.Callback:
    if not hasattr(cls, "_argtypes_"):
        raise TypeError("cannot construct instance of this class: no argtypes")
    kinds, result_kind = tuple(cls._argtypes_), getattr(cls, "_restype_", None)
    result_layout = layout_of(result_kind)
    if result_kind is not None and not (result_layout and result_layout.code):
        raise TypeError("invalid result type for callback function")
    types = [result_layout.passed_as if result_layout else "v"]
    types += [layout.passed_as if (layout := layout_of(kind)) else "i" for kind in kinds]
    strings = []  # C may hold on to one that was returned for as long as it likes.

    def run(*values: Any) -> object:
        stage = "on calling ctypes callback function"
        try:
            result = function(*[kind.from_address(value) if kind._c_layout_.shape else _from_native(kind, value)
                                for kind, value in zip(kinds, values)])
            if result_layout is None or result_layout.code == "O":
                return result
            stage = "on converting result of ctypes callback function"
            place = bytearray(16)
            if (kept := result_layout.store(place, result)) is not None:
                strings.append(kept)
            return load(place, str(result_layout.passed_as))
        except BaseException as error:
            _libffi.report_unraisable(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next), stage,
                                      function)
            return 0

    return _libffi.Callback(_signature(cls._flags_, types), run)


def _check_parameter_flags(cls: Any, flags: object) -> None:
    if flags is None or not hasattr(cls, "_argtypes_"):
        return
    if not isinstance(flags, tuple):
        raise TypeError("paramflags must be a tuple or None")
    if len(flags) != len(cls._argtypes_):
        raise ValueError("paramflags must have the same length as argtypes")
    for position, (entry, kind) in enumerate(zip(flags, cls._argtypes_), 1):
        if not (isinstance(entry, tuple) and 1 <= len(entry) <= 3 and isinstance(entry[0], int)):
            raise TypeError("paramflags must be a sequence of (int [,string [,value]]) tuples")
        if entry[0] & 7 not in (0, _IN, _OUT, _IN | _OUT, _IN | _LOCALE):
            raise TypeError(f"paramflag value {entry[0]} not supported")
        if entry[0] & 7 == _OUT and not ((layout := layout_of(kind)) and (layout.is_pointer or layout.shape)):
            raise TypeError(f"'out' parameter {position} must be a pointer type, not {kind.__name__}")


def _bind(flags: Any, kinds: Any, given: tuple[object, ...], named: dict[str, object]) -> tuple[object, ...]:
    """The arguments of a function with paramflags, among them new objects for its outputs."""
    remaining, bound, count = list(given), [], len(given) + len(named)
    for entry, kind in zip(flags, kinds):
        flag, name, default = entry + (None, _UNSET)[len(entry) - 1:]
        if flag & 7 == _IN | _LOCALE:
            bound.append(0 if default is _UNSET else default)
        elif flag & 7 == _OUT:
            layout = kind._c_layout_
            if default is _UNSET and layout.item is None:
                raise TypeError(f"{kind.__name__} 'out' parameter must be passed as default value")
            bound.append(default if default is not _UNSET else kind() if layout.shape else layout.item())
        elif remaining or name in named:
            bound.append(remaining.pop(0) if remaining else named.pop(name))
        elif default is _UNSET:
            raise TypeError(f"required argument '{name}' missing" if name else "not enough arguments")
        else:
            bound.append(default)
    if remaining or named:
        raise TypeError(f"call takes exactly {count - len(remaining) - len(named)} arguments ({count} given)")
    return tuple(bound)


class PyCFuncPtrType(CDataType):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, object], **keywords: Any) -> None:
        super().__init__(name, bases, namespace, **keywords)
        if bases == (CData,):
            return
        if not isinstance(getattr(cls, "_flags_", None), int):
            raise TypeError("class must define _flags_ which must be an integer")
        result = getattr(cls, "_restype_", None)
        if result is not None and not callable(result):
            raise TypeError("_restype_ must be a type, a callable, or None")
        cls._c_converters_ = _converters(cls._argtypes_) if hasattr(cls, "_argtypes_") else None
        layout = cls._c_layout_ = Layout(8, 8, "X{}", "P")
        layout.is_pointer = layout.has_pointer = True
        layout.length = 1


class CFuncPtr(CData, metaclass=PyCFuncPtrType):
    """An instance's own `_argtypes_`, `_restype_` and `_c_converters_` hide those of its class."""

    _flags_: int
    _argtypes_: Any
    _restype_: Any
    _c_converters_: Any
    _c_errcheck_: Any = None
    _c_paramflags_: Any = None
    _c_shortcuts_: Any = None  # By the types of the arguments; see _shortcut().

    def __new__(cls, /, *arguments: Any) -> Any:
        self = blank(cls)
        if not arguments:
            return self
        source = arguments[0]
        if isinstance(source, tuple):
            if len(source) != 2 or len(arguments) > 2:
                raise TypeError("illegal func_spec argument")
            name, library = source
            if not isinstance(name, (str, bytes)):
                raise TypeError("function name must be string, bytes object or integer")
            sys.audit("ctypes.dlsym", library, name)
            try:
                address = _libffi.dlsym(library._handle, name if isinstance(name, str) else name.decode())
            except OSError as error:
                raise AttributeError(str(error)) from None
            if len(arguments) == 2:
                _check_parameter_flags(cls, arguments[1])
                self._c_paramflags_ = arguments[1]
            keep(self, 0, library)
        elif len(arguments) > 1:
            raise TypeError(f"function takes exactly 1 argument ({len(arguments)} given)")
        elif isinstance(source, int):
            address = source
        elif callable(source):
            callback = _make_callback(cls, source)
            keep(self, 0, callback)
            address = callback.address
        else:
            raise TypeError("argument must be callable or integer function address")
        store(self._b_address_, "P", address)
        return self

    def __init__(self, *arguments: object) -> None:
        pass

    @property
    def restype(self) -> Any:
        return getattr(self, "_restype_", None)

    @restype.setter
    def restype(self, kind: object) -> None:
        if kind is not None and not callable(kind):
            raise TypeError("restype must be a type, a callable, or None")
        self._restype_, self._c_shortcuts_ = kind, None

    @restype.deleter
    def restype(self) -> None:
        vars(self).pop("_restype_", None)
        self._c_shortcuts_ = None

    @property
    def argtypes(self) -> Any:
        return getattr(self, "_argtypes_", None)

    @argtypes.setter
    def argtypes(self, kinds: object) -> None:
        if kinds is None:
            del self.argtypes
        else:
            self._c_converters_, self._argtypes_, self._c_shortcuts_ = _converters(kinds), kinds, None

    @argtypes.deleter
    def argtypes(self) -> None:
        vars(self).pop("_argtypes_", None)
        vars(self).pop("_c_converters_", None)
        self._c_shortcuts_ = None

    @property
    def errcheck(self) -> Any:
        return self._c_errcheck_

    @errcheck.setter
    def errcheck(self, function: object) -> None:
        if not callable(function):
            raise TypeError("the errcheck attribute must be callable")
        self._c_errcheck_ = function

    @errcheck.deleter
    def errcheck(self) -> None:
        self._c_errcheck_ = None

    def __bool__(self) -> bool:
        return bool(load(self._b_address_, "P"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"

    def __call__(self, /, *arguments: Any, **named: object) -> Any:
        flags = self._c_paramflags_ if self._c_converters_ else None
        if flags:
            arguments = _bind(flags, self._argtypes_, arguments, named)
        shortcuts, types = self._c_shortcuts_, tuple(map(type, arguments))
        if shortcuts is None:
            shortcuts = self._c_shortcuts_ = {}
        if (call := shortcuts.get(types, _UNSET)) is _UNSET:
            call = shortcuts[types] = _shortcut(self, types)
        if call is not None and (address := load(self._b_address_, "P")) not in _intrinsics:
            result = call(address, *arguments)
        else:
            result = _call(self, arguments)
        if self._c_errcheck_ is not None and (checked := self._c_errcheck_(result, self, arguments)) is not arguments:
            return checked
        if not flags:
            return result
        outputs = [value if entry[0] & _IN else value.__ctypes_from_outparam__()
                   for entry, value in zip(flags, arguments) if entry[0] & _OUT]
        return result if not outputs else outputs[0] if len(outputs) == 1 else tuple(outputs)


def _shortcut(function: CFuncPtr, given: tuple[type, ...]) -> Any:
    """The bare call, if the result is a plain number or nothing, and arguments of these types need no converting."""
    converters, kind = function._c_converters_ or (), getattr(function, "_restype_", None)
    result = layout_of(kind)
    if len(converters) != len(given) or not hasattr(function, "_restype_") or hasattr(kind, "_check_retval_"):
        return None
    if kind is not None and not (result and result.is_plain and result.code in _NUMBERS):
        return None
    types = [result.passed_as if result else "v"]
    for converter, each in zip(converters, given):
        if getattr(converter, "__func__", None) is not PyCSimpleType.from_param:
            return None
        layout = layout_of(converter.__self__)
        if not (layout and layout.is_plain and layout.code in _TAKEN_AS_IT_IS.get(each, "")):
            return None
        types.append(layout.passed_as)
    return _signature(function._flags_, types).call


def _call(function: CFuncPtr, arguments: tuple[object, ...]) -> Any:
    converters = function._c_converters_ or ()
    required, count = len(converters), len(arguments)
    if count < required or (required and count > required and not function._flags_ & FUNCFLAG_CDECL):
        raise TypeError(f"this function takes {'at least ' * (function._flags_ & FUNCFLAG_CDECL)}{required} "
                        f"argument{'s' * (required != 1)} ({count} given)")
    if count > MOST_ARGUMENTS:
        raise ArgumentError(f"too many arguments ({count}), maximum is {MOST_ARGUMENTS}")
    kind = getattr(function, "_restype_", int)
    layout = layout_of(kind)
    types = [layout.passed_as if layout else "v" if kind is None else "i"]
    values, converted = [], []  # The second keeps alive what the first points into.
    try:
        for position, argument in enumerate(arguments, 1):
            if position <= required:
                argument = converters[position - 1](argument)
                converted.append(argument)
            passed_as, value = _to_native(argument, position)
            types.append(passed_as)
            values.append(value)
    except Exception as error:
        raise ArgumentError(f"argument {position}: {type(error).__name__}: {error}") from None
    address = load(function._b_address_, "P")
    if address in _intrinsics:
        return _intrinsics[address](*values)
    result = _signature(function._flags_, types).call(address, *values)
    result = _from_native(kind, result) if layout else None if kind is None else kind(result)
    check = getattr(kind, "_check_retval_", None)
    return result if check is None else check(result)
