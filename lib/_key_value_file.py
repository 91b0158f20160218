"""What _dbm and _gdbm share: a mapping of bytes to bytes in a file that a C library manages."""

from __future__ import annotations

from _libffi import Handle, address_of, load, read
from _native_library import TYPE_CHECKING, plain_bytes
from struct import pack
from threading import RLock

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self

DATUM = ("P", "i")  # How both libraries pass a key or a value: its address and size.


def as_bytes(value: object, complaint: str) -> bytes:
    if not isinstance(value, (str, bytes)):
        raise TypeError(complaint)
    return plain_bytes(value)


def datum(data: bytes) -> bytes:
    """Valid for as long as the caller keeps `data`."""
    return pack("Pi4x", address_of(data), len(data))


def datum_bytes(result: bytes) -> bytes | None:
    address = load(result, "P")
    return read(address, load(result[8:], "i")) if address else None


class KeyValueFile:
    """A subclass supplies _fetch, _store, _delete and _keys, which take the open file's handle."""

    _kind: str
    _error: type[OSError]
    _fetch: Callable[..., bytes | None]
    _store: Callable[..., None]
    _delete: Callable[..., bool]
    _keys: Callable[..., list[bytes]]
    _handle: Handle | None
    _lock: RLock

    def __new__(cls) -> Self:
        raise TypeError(f"cannot create '{cls.__module__}.{cls.__name__}' instances")

    @classmethod
    def _adopt(cls, handle: Handle) -> Self:
        self = object.__new__(cls)
        self._handle, self._lock = handle, RLock()
        return self

    def _run(self, operation: Callable[..., Any], *arguments: object) -> Any:
        with self._lock:  # An answer lies in the library's buffer until it has been copied.
            if self._handle is None:
                raise self._error(f"{self._kind} object has already been closed")
            return operation(self._handle, *arguments)

    def _key(self, key: object) -> bytes:
        return as_bytes(key, f"{self._kind.lower()} key must be bytes or str, not {type(key).__name__}")

    def close(self) -> None:
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def keys(self) -> list[bytes]:
        return list(self._run(self._keys))

    def __len__(self) -> int:
        return len(self.keys())

    def get(self, key: object, default: object = None, /) -> Any:
        value = self._run(self._fetch, self._key(key))
        return default if value is None else value

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: object) -> Any:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: object, value: object) -> None:
        complaint = f"{self._kind.lower()} mappings have bytes or string elements only"
        self._run(self._store, self._key(key), as_bytes(value, complaint))

    def __delitem__(self, key: object) -> None:
        if not self._run(self._delete, self._key(key)):
            raise KeyError(key)

    def setdefault(self, key: object, default: object = b"", /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]
