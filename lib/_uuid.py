"""Time-based identifiers for uuid.uuid1(), from libuuid."""

from _native_library import Library as _Library

_lib = _Library("_uuid", "libuuid.so.1", {"iP": "uuid_generate_time_safe"})
has_uuid_generate_time_safe = 1


def generate_time_safe() -> tuple[bytes, int]:
    """The identifier, and 0 if no other process can have made the same one."""
    identifier = bytearray(16)
    status = _lib.uuid_generate_time_safe(identifier)
    return bytes(identifier), status
