"""The shadow password database, which only privileged users may read."""

import os as _os
import warnings as _warnings
from _native_library import Library as _Library, field as _field, last_errno as _last_errno, text_argument as _text
from _thread import allocate_lock as _allocate_lock
from collections import namedtuple as _namedtuple

_warnings.warn("'spwd' is deprecated and slated for removal in Python 3.13", DeprecationWarning, 2)

_lib = _Library("spwd", None, {"!PP": "getspnam", "P": "getspent", "v": "setspent endspent"})
_lock = _allocate_lock()  # The C library has one buffer for its answers.


class struct_spwd(_namedtuple("struct_spwd",
                              "sp_namp sp_pwdp sp_lstchg sp_min sp_max sp_warn sp_inact sp_expire sp_flag")):
    __slots__ = ()
    sp_nam = property(lambda self: self[0])
    sp_pwd = property(lambda self: self[1])


def _entry(address: int) -> struct_spwd:
    return struct_spwd._make(_field(address, 8 * position, code) for position, code in enumerate("sslllllll"))


def getspnam(name: str, /) -> struct_spwd:
    encoded = _os.fsencode(_text("getspnam", name))
    with _lock:
        _last_errno()
        if address := _lib.getspnam(encoded):
            return _entry(address)
    if number := _last_errno():
        raise OSError(number, _os.strerror(number))
    raise KeyError("getspnam(): name not found")


def getspall() -> list[struct_spwd]:
    with _lock:
        _lib.setspent()
        try:
            return list(map(_entry, iter(_lib.getspent, 0)))
        finally:
            _lib.endspent()
