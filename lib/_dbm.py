"""What `dbm.ndbm` is built on: Berkeley DB, whose files Debian's CPython also writes."""

import os as _os
from _key_value_file import DATUM as _DATUM, KeyValueFile as _KeyValueFile, datum as _datum, datum_bytes
from _libffi import Handle as _Handle
from _native_library import Library as _Library, int_argument, last_errno, path_argument, text_argument

library = "Berkeley DB"
_lib = _Library("_dbm", "libdb-5.3.so", {
    "!PPii": "__db_ndbm_open",
    "iP": "__db_ndbm_clearerr __db_ndbm_rdonly",
    (_DATUM, "P"): "__db_ndbm_firstkey __db_ndbm_nextkey",
    (_DATUM, "P", _DATUM): "__db_ndbm_fetch",
    ("i", "P", _DATUM): "__db_ndbm_delete",
    ("i", "P", _DATUM, _DATUM, "i"): "__db_ndbm_store",
})
_open, _clear_error, _is_read_only, _first_key, _next_key, _fetch, _delete, _store = (
    getattr(_lib, "__db_ndbm_" + name) for name in "open clearerr rdonly firstkey nextkey fetch delete store".split())
_FLAGS = {"r": _os.O_RDONLY, "w": _os.O_RDWR, "rw": _os.O_RDWR | _os.O_CREAT, "c": _os.O_RDWR | _os.O_CREAT,
          "n": _os.O_RDWR | _os.O_CREAT | _os.O_TRUNC}
_REPLACE = 1


class error(OSError):
    pass


class dbm(_KeyValueFile):
    _kind, _error = "DBM", error

    def _fetch(self, file: _Handle, key: bytes) -> bytes | None:
        return datum_bytes(_fetch(file, _datum(key)))

    def _store(self, file: _Handle, key: bytes, value: bytes) -> None:
        if _store(file, _datum(key), _datum(value), _REPLACE) < 0:
            _clear_error(file)
            raise error("cannot add item to database")

    def _delete(self, file: _Handle, key: bytes) -> bool:
        if _delete(file, _datum(key)) >= 0:
            return True
        _clear_error(file)
        if _is_read_only(file):
            raise error("cannot delete item from database")
        return False

    def _keys(self, file: _Handle) -> list[bytes]:
        keys, key = [], datum_bytes(_first_key(file))
        while key is not None:
            keys.append(key)
            key = datum_bytes(_next_key(file))
        return keys


def open(filename: object, flags: str = "r", mode: int = 0o666, /) -> dbm:
    if text_argument("open", flags, "argument 2") not in _FLAGS:
        raise error("arg 2 to open should be 'r', 'w', 'c', or 'n'")
    if address := _open(path_argument(filename), _FLAGS[flags], int_argument(mode)):
        return dbm._adopt(_lib.own(address, "__db_ndbm_close"))
    number = last_errno()
    raise error(number, _os.strerror(number), filename)
