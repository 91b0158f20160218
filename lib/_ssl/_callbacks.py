"""What OpenSSL calls in the course of a handshake, and how that reaches the program's own functions."""

from __future__ import annotations

from _libffi import read, report_unraisable, store
from _native_library import TYPE_CHECKING, callback
from _operator import index
from _thread import get_ident
from _weakref import ref

from ._constants import ALERT_DESCRIPTION_HANDSHAKE_FAILURE, ALERT_DESCRIPTION_INTERNAL_ERROR
from ._openssl import lib

if TYPE_CHECKING:
    from typing import Any

_EXTENSION_OK, _EXTENSION_FATAL, _EXTENSION_IGNORED = 0, 2, 3
_connections: dict[int, ref[Any]] = {}  # By address, which is all that OpenSSL passes.


class Hooks:
    """What a program has asked of one context's handshakes."""

    protocols = b""
    on_message: Any = None
    on_server_name: Any = None
    key_log: Any = None  # As it was given.
    key_log_path: Any = None  # Absolute, since the program may change its folder.

    def message_callback(self) -> int | None:
        return None if self.on_message is None else on_message.address


def register(address: int, connection: object) -> None:
    def forget(entry: object, connections: dict[int, Any] = _connections) -> None:
        if connections.get(address) is entry:
            del connections[address]

    _connections[address] = ref(connection, forget)


def _find(address: int) -> tuple[Any, Hooks]:
    connection: Any = _connections[address]()
    return connection, connection.context._openssl_hooks


def _call_out(connection: Any, function: Any, *arguments: object) -> Any:
    """Meanwhile the connection refuses to read, write or shake hands, which would pull its state from under OpenSSL."""
    connection._threads_in_callback.add(get_ident())
    try:
        return function(connection if connection.owner is None else connection.owner, *arguments)
    finally:
        connection._threads_in_callback.discard(get_ident())


@callback("iPPP")
def on_server_name(ssl: int, alert: int, _: int) -> int:
    connection, hooks = _find(ssl)
    function, name = hooks.on_server_name, lib.SSL_get_servername(ssl, 0)
    if function is None:
        return _EXTENSION_OK
    fault = ALERT_DESCRIPTION_HANDSHAKE_FAILURE
    try:
        answer = _call_out(connection, function, read(name).decode("ascii") if name else None, connection.context)
        if answer is None:
            return _EXTENSION_OK
        fault = ALERT_DESCRIPTION_INTERNAL_ERROR
        fault = index(answer)
    except BaseException as error:
        report_unraisable(error, "", function)
    store(alert, "i", fault)
    return _EXTENSION_FATAL


def _split_protocols(packed: bytes) -> dict[bytes, int]:
    """Each name of a length-prefixed list, and where it starts."""
    found, start = {}, 1
    while start <= len(packed):
        found[packed[start:start + packed[start - 1]]] = start
        start += packed[start - 1] + 1
    return found


@callback("iPPPPIP")
def on_protocol_offer(ssl: int, chosen: int, chosen_size: int, offer: int, offer_size: int, _: int) -> int:
    offered = _split_protocols(read(offer, offer_size))
    for name in _split_protocols(_find(ssl)[1].protocols):
        if name in offered:
            store(chosen, "P", offer + offered[name])
            store(chosen_size, "B", len(name))
            return _EXTENSION_OK
    return _EXTENSION_IGNORED


@callback("vPP")
def on_secret(ssl: int, line: int) -> None:
    if path := _find(ssl)[1].key_log_path:
        with open(path, "ab") as log:
            log.write(read(line) + b"\n")


@callback("viiiPLPP")
def on_message(is_sent: int, version: int, content: int, address: int, size: int, ssl: int, _: int) -> None:
    (connection, hooks), data = _find(ssl), read(address, size)
    change_cipher, alert, handshake, header, inner = 20, 21, 22, 256, 257
    kind = 0x101 if content == change_cipher else data[1] if content == alert else -1
    if content in (handshake, header, inner):
        kind = data[0]
    if content == header:
        version = int.from_bytes(data[1:3])
    try:
        if hooks.on_message is not None:
            _call_out(connection, hooks.on_message, "write" if is_sent else "read", version, content, kind, data)
    except BaseException as error:
        connection._callback_error = error
