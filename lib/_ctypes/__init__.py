"""What the `ctypes` package is built on. Types and layouts are worked out here; _libffi touches memory and calls C."""

import os
import sys
from _operator import index as _index

try:
    import _libffi
except ImportError as error:
    raise error.__cause__ or error from None  # In a sandbox, the PermissionError.

from ._arrays import Array
from ._data import CData, addressof, alignment, buffer_info, byref, resize, sizeof, _unpickle
from ._functions import (ERRNO, FUNCFLAG_CDECL, FUNCFLAG_PYTHONAPI, FUNCFLAG_USE_ERRNO, FUNCFLAG_USE_LASTERROR,
                         MOST_ARGUMENTS as CTYPES_MAX_ARGCOUNT, ArgumentError, CFuncPtr, intrinsic)
from ._pointers import POINTER, _Pointer, _pointer_type_cache, cast, pointer
from ._records import CField, Structure, Union
from ._scalars import _SimpleCData, wide_text_at

__all__ = ["Array", "ArgumentError", "CFuncPtr", "CTYPES_MAX_ARGCOUNT", "FUNCFLAG_CDECL", "FUNCFLAG_PYTHONAPI",
           "FUNCFLAG_USE_ERRNO", "FUNCFLAG_USE_LASTERROR", "POINTER", "Structure", "Union", "_Pointer", "_SimpleCData",
           "_pointer_type_cache", "_unpickle", "addressof", "alignment", "buffer_info", "byref", "pointer", "resize",
           "sizeof"]
__version__ = "1.1.0"
RTLD_LOCAL, RTLD_GLOBAL = os.RTLD_LOCAL, os.RTLD_GLOBAL
dlsym, dlclose = _libffi.dlsym, _libffi.dlclose

for _public in (Array, CData, CField, CFuncPtr, Structure, Union, _Pointer, _SimpleCData, _unpickle):
    _public.__module__ = __name__


def dlopen(name: object, mode: int = RTLD_LOCAL, /) -> int:
    sys.audit("ctypes.dlopen", name)
    return _libffi.dlopen(name, mode)


def get_errno() -> int:
    sys.audit("ctypes.get_errno")
    return int(_libffi.thread_locals().get(ERRNO, 0))


def set_errno(value: int, /) -> int:
    sys.audit("ctypes.set_errno", value)
    variables = _libffi.thread_locals()
    earlier: int = variables.get(ERRNO, 0)
    variables[ERRNO] = _index(value)
    return earlier


def PyObj_FromPtr(address: int, /) -> object:
    return _libffi.load(address.to_bytes(8, sys.byteorder), "O")


def _string_at(address: int, size: int) -> bytes:
    sys.audit("ctypes.string_at", address, size)
    if size < -1:
        raise SystemError("Negative size passed to PyBytes_FromStringAndSize")
    return _libffi.read(address, size)


def _wstring_at(address: int, size: int) -> str:
    sys.audit("ctypes.wstring_at", address, size)
    return wide_text_at(address, size)


_memmove_addr, _memset_addr = dlsym(0, "memmove"), dlsym(0, "memset")
_cast_addr, _string_at_addr, _wstring_at_addr = intrinsic(cast), intrinsic(_string_at), intrinsic(_wstring_at)
