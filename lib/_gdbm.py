"""What `dbm.gnu` is built on: GNU dbm."""

import os as _os
from _key_value_file import DATUM as _DATUM, KeyValueFile as _KeyValueFile, datum as _datum, datum_bytes
from _libffi import Handle as _Handle, load as _load
from _native_library import Library as _Library, int_argument, last_errno, path_argument, text_argument

_lib = _Library("_gdbm", "libgdbm.so.6", {
    "!PPiiiP": "gdbm_open",
    "P": "gdbm_errno_location",
    "si": "gdbm_strerror",
    "iP": "gdbm_reorganize gdbm_sync",
    (_DATUM, "P"): "gdbm_firstkey",
    (_DATUM, "P", _DATUM): "gdbm_fetch gdbm_nextkey",
    ("i", "P", _DATUM): "gdbm_delete",
    ("i", "P", _DATUM, _DATUM, "i"): "gdbm_store",
})
_free = _Library("_gdbm", None, {"vP": "free"}).free  # The process's own, which may not be the C library's.
_MODES = {"r": 0, "w": 1, "c": 2, "n": 3}
_OPTIONS = {"f": 0x10, "s": 0x20, "u": 0x40}  # Fast, synchronised, unlocked.
_REPLACE, _NOT_FOUND = 1, 15
open_flags = "".join([*_MODES, *_OPTIONS])


class error(OSError):
    pass


def _last_error() -> int:
    return int(_load(_lib.gdbm_errno_location(), "i"))


def _check(status: int) -> None:
    if status < 0:
        raise error(_lib.gdbm_strerror(_last_error()))


def _take(result: bytes) -> bytes | None:
    data = datum_bytes(result)
    _free(_load(result, "P"))
    return data


class gdbm(_KeyValueFile):
    _kind, _error = "GDBM", error

    def _fetch(self, file: _Handle, key: bytes) -> bytes | None:
        return _take(_lib.gdbm_fetch(file, _datum(key)))

    def _store(self, file: _Handle, key: bytes, value: bytes) -> None:
        _check(_lib.gdbm_store(file, _datum(key), _datum(value), _REPLACE))

    def _delete(self, file: _Handle, key: bytes) -> bool:
        status: int = _lib.gdbm_delete(file, _datum(key))
        if _last_error() != _NOT_FOUND:
            _check(status)
        return status == 0

    def _keys(self, file: _Handle) -> list[bytes]:
        keys, key = [], self.firstkey()
        while key is not None:
            keys.append(key)
            key = self.nextkey(key)
        return keys

    def firstkey(self) -> bytes | None:
        return _take(self._run(_lib.gdbm_firstkey))

    def nextkey(self, key: object, /) -> bytes | None:
        encoded = self._key(key)
        return _take(self._run(_lib.gdbm_nextkey, _datum(encoded)))

    def reorganize(self) -> None:
        _check(self._run(_lib.gdbm_reorganize))

    def sync(self) -> None:
        self._run(_lib.gdbm_sync)


def open(filename: object, flags: str = "r", mode: int = 0o666, /) -> gdbm:
    if text_argument("open", flags, "argument 2")[:1] not in _MODES:
        raise error("First flag must be one of 'r', 'w', 'c' or 'n'")
    bits = _MODES[flags[0]]
    for letter in flags[1:]:
        if letter not in _OPTIONS:
            raise error(f"Flag '{letter}' is not supported.")
        bits |= _OPTIONS[letter]
    last_errno()
    if address := _lib.gdbm_open(path_argument(filename), 0, bits, int_argument(mode), None):
        return gdbm._adopt(_lib.own(address, "gdbm_close"))
    if number := last_errno():
        raise error(number, _os.strerror(number), filename)
    raise error(_lib.gdbm_strerror(_last_error()))
