"""One TLS connection, over a socket or a pair of memory buffers."""

from __future__ import annotations

import os
import select
from _libffi import Handle, load, read
from _native_library import TYPE_CHECKING, last_errno, refuse_pickling
from _operator import index
from _thread import RLock, get_ident  # type: ignore[attr-defined]
from _weakref import ref
from errno import EINTR
from time import monotonic

from ._callbacks import register
from ._certificates import Certificate, decode_certificate, encode_certificate, share_certificate, string_bytes
from ._openssl import (LARGEST_INT, SSL_ERROR_EOF, SSL_ERROR_SSL, SSL_ERROR_SYSCALL, SSL_ERROR_WANT_READ,
                       SSL_ERROR_WANT_WRITE, SSL_ERROR_ZERO_RETURN, SSLCertVerificationError, SSLEOFError, SSLError,
                       SSLSyscallError, SSLWantReadError, SSLWantWriteError, SSLZeroReturnError, check, failure,
                       last_reason, lib, new_bio, stack)

if TYPE_CHECKING:
    from typing import Any

VERIFY_PEER, VERIFY_REQUIRE, _VERIFY_LATER = 1, 2, 8
_SET_MODE, _SET_HOST_NAME = 33, 55
_PARTIAL_AND_MOVING_WRITES_WITH_RETRY = 7
_BIO_SET_EOF_RETURN, _BIO_RETRY_READ = 130, 9
_RECEIVED_SHUTDOWN = 2
_LARGEST_RECORD = 16384  # A read never gives more than one record.
_MISMATCHES = {62: "Hostname", 64: "IP address"}
_OUTCOMES = {
    SSL_ERROR_ZERO_RETURN: (SSLZeroReturnError, "TLS/SSL connection has been closed (EOF)"),
    SSL_ERROR_WANT_READ: (SSLWantReadError, "The operation did not complete (read)"),
    SSL_ERROR_WANT_WRITE: (SSLWantWriteError, "The operation did not complete (write)"),
}


def _bytes_view(data: Any) -> memoryview:
    try:
        return memoryview(data)
    except TypeError:
        raise TypeError(f"a bytes-like object is required, not '{type(data).__name__}'") from None


class MemoryBIO:
    __slots__ = ("_handle", "_has_ended")
    _handle: Handle
    _has_ended: bool
    __reduce__ = refuse_pickling

    def __new__(cls) -> MemoryBIO:
        self = super().__new__(cls)
        self._handle, self._has_ended = new_bio(), False
        lib.BIO_set_flags(self._handle, _BIO_RETRY_READ)
        return self

    @property
    def pending(self) -> int:
        return int(lib.BIO_ctrl_pending(self._handle))

    @property
    def eof(self) -> bool:
        return self._has_ended and not self.pending

    def read(self, size: int = -1, /) -> bytes:
        size, pending = index(size), min(self.pending, LARGEST_INT)
        data = bytearray(pending if size < 0 else min(size, pending))
        if data:
            check(lib.BIO_read(self._handle, data, len(data)))
        return bytes(data)

    def write(self, data: Any, /) -> int:
        view = _bytes_view(data)
        if view.nbytes > LARGEST_INT:
            raise OverflowError(f"string longer than {LARGEST_INT} bytes")
        if self._has_ended:
            raise SSLError("cannot write() after write_eof()")
        return check(lib.BIO_write(self._handle, view, view.nbytes)) if view.nbytes else 0

    def write_eof(self) -> None:
        self._has_ended = True
        lib.BIO_clear_flags(self._handle, _BIO_RETRY_READ)
        lib.BIO_ctrl(self._handle, _BIO_SET_EOF_RETURN, 0, None)


class SSLSession:
    __slots__ = ("_handle", "_context")
    _handle: Handle
    _context: object

    def __new__(cls) -> SSLSession:
        raise TypeError("cannot create '_ssl.SSLSession' instances")

    has_ticket = property(lambda self: bool(lib.SSL_SESSION_has_ticket(self._handle)))
    ticket_lifetime_hint = property(lambda self: lib.SSL_SESSION_get_ticket_lifetime_hint(self._handle))
    time = property(lambda self: lib.SSL_SESSION_get_time(self._handle))
    timeout = property(lambda self: lib.SSL_SESSION_get_timeout(self._handle))

    @property
    def id(self) -> bytes:
        size = bytearray(4)
        return read(lib.SSL_SESSION_get_id(self._handle, size), load(size, "I"))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SSLSession):
            return NotImplemented
        return self.id == other.id


def _describe_cipher(cipher: int) -> tuple[str, str, int]:
    return lib.SSL_CIPHER_get_name(cipher), lib.SSL_CIPHER_get_version(cipher), lib.SSL_CIPHER_get_bits(cipher, None)


class _SSLSocket:
    __slots__ = ("_handle", "_context", "_socket", "_owner", "_is_server", "_hostname", "_callback_error",
                 "_threads_in_callback", "_lock", "_has_sent_shutdown", "__weakref__")
    __reduce__ = refuse_pickling

    def __init__(self, context: Any, transport: Any, is_server: bool, hostname: str | None, owner: object,
                 session: object) -> None:
        """`transport` is a socket, or the incoming and the outgoing MemoryBIO."""
        lib.ERR_clear_error()
        address = check(lib.SSL_new(context._openssl_handle))
        self._handle = ssl = lib.own(address, "SSL_free")
        self._context, self._is_server, self._hostname = context, is_server, hostname
        self._owner = None if owner is None else ref(owner)
        self._callback_error: BaseException | None = None
        self._threads_in_callback: set[int] = set()
        self._lock = RLock()
        self._has_sent_shutdown = False
        self._socket = None if isinstance(transport, tuple) else ref(transport)
        register(address, self)
        if self._socket:
            check(lib.SSL_set_fd(ssl, transport.fileno()))
        else:
            for bio in transport:
                lib.BIO_up_ref(bio._handle)
            if transport[0] is transport[1]:  # OpenSSL then takes only one reference.
                lib.own(index(transport[0]._handle), "BIO_free")
            lib.SSL_set_bio(ssl, transport[0]._handle, transport[1]._handle)
        lib.SSL_ctrl(ssl, _SET_MODE, _PARTIAL_AND_MOVING_WRITES_WITH_RETRY, None)
        if context.post_handshake_auth and not is_server:
            lib.SSL_set_post_handshake_auth(ssl, 1)
        elif context.post_handshake_auth and (mode := lib.SSL_get_verify_mode(ssl)) & VERIFY_PEER:
            lib.SSL_set_verify(ssl, mode | _VERIFY_LATER, None)
        if hostname is not None:
            self._expect_host(hostname)
        (lib.SSL_set_accept_state if is_server else lib.SSL_set_connect_state)(ssl)
        if session is not None:
            self.session = session

    def _expect_host(self, hostname: str) -> None:
        if not hostname or hostname.startswith("."):
            raise ValueError("server_hostname cannot be an empty string or start with a leading dot.")
        if "\0" in hostname:
            raise TypeError("argument must be encoded string without null bytes, not str")
        name = str.encode(hostname, "ascii")
        address = lib.own(lib.a2i_IPADDRESS(name), "ASN1_OCTET_STRING_free")
        lib.ERR_clear_error()
        if not address:
            check(lib.SSL_ctrl(self._handle, _SET_HOST_NAME, 0, name))
        if self._context.check_hostname:
            expect = lib.X509_VERIFY_PARAM_set1_ip if address else lib.X509_VERIFY_PARAM_set1_host
            name = string_bytes(address) if address else name
            check(expect(lib.SSL_get0_param(self._handle), name, len(name)))

    def _run(self, action: str, function: Any, *arguments: object) -> int:
        """Repeat an operation until it succeeds, waiting for the socket as long as its timeout allows."""
        if self._threads_in_callback and get_ident() in self._threads_in_callback:
            raise SSLError("a callback cannot run the connection that called it")
        socket = self._socket and self._socket()
        if self._socket and socket is None:
            raise failure("Underlying socket connection gone", 9)
        timeout = socket.gettimeout() if socket else 0
        deadline = monotonic() + timeout if timeout else None
        while True:
            # One thread may read while another writes, and OpenSSL keeps only the outcome of its latest call. A call
            # on a blocking socket cannot have the connection to itself, since it may be waiting for the other thread.
            with RLock() if timeout is None else self._lock:
                lib.ERR_clear_error()
                result: int = function(self._handle, *arguments)
                outcome = lib.SSL_get_error(self._handle, result) if result <= 0 else 0
            if self._callback_error is not None:
                try:
                    raise self._callback_error
                finally:
                    self._callback_error = None
            if result > 0 or (result == 0 and action == "shutdown"):
                return result
            number = last_errno()
            if outcome == SSL_ERROR_ZERO_RETURN and action == "read":
                if lib.SSL_get_shutdown(self._handle) == _RECEIVED_SHUTDOWN:
                    return 0
            if outcome not in (SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE) or timeout == 0:
                # As in CPython 3.11, a connection that breaks during a read or a write counts as having ended.
                raise self._error(outcome, 0 if action in ("read", "write") else number)
            if number != EINTR:
                _wait(socket, outcome == SSL_ERROR_WANT_WRITE, deadline, action)

    def _error(self, outcome: int, number: int) -> OSError:
        if outcome in _OUTCOMES:
            kind, message = _OUTCOMES[outcome]
            return failure(message, outcome, kind)
        if outcome == SSL_ERROR_SYSCALL and not lib.ERR_peek_last_error():
            if number and self._socket:
                return OSError(number, os.strerror(number))
            return failure("EOF occurred in violation of protocol", SSL_ERROR_EOF, SSLEOFError)
        if last_reason() == "UNEXPECTED_EOF_WHILE_READING":
            return failure("EOF occurred in violation of protocol", SSL_ERROR_EOF, SSLEOFError)
        if last_reason() != "CERTIFICATE_VERIFY_FAILED":
            return failure(None, outcome, SSLSyscallError if outcome == SSL_ERROR_SYSCALL else SSLError)
        code = lib.SSL_get_verify_result(self._handle)
        message = lib.X509_verify_cert_error_string(code)
        if code in _MISMATCHES:
            message = f"{_MISMATCHES[code]} mismatch, certificate is not valid for '{self._hostname}'."
        error = failure(f"certificate verify failed: {message}", SSL_ERROR_SSL, SSLCertVerificationError)
        vars(error).update(verify_message=message, verify_code=code)
        return error

    def do_handshake(self) -> None:
        self._run("handshake", lib.SSL_do_handshake)

    def write(self, data: Any, /) -> int:
        view = _bytes_view(data)
        return self._run("write", lib.SSL_write, view, min(view.nbytes, LARGEST_INT)) if view.nbytes else 0

    def read(self, size: int, buffer: Any = None, /) -> bytes | int:
        size = index(size)
        if buffer is None:
            if size < 0:
                raise ValueError("size should not be negative")
            data = bytearray(min(size, _LARGEST_RECORD))
            return read(data, self._run("read", lib.SSL_read, data, len(data))) if data else b""
        view = _bytes_view(buffer)
        if view.readonly:
            raise TypeError(f"read() argument 2 must be read-write bytes-like object, not {type(buffer).__name__}")
        size = min(size if 0 < size < view.nbytes else view.nbytes, LARGEST_INT)
        return self._run("read", lib.SSL_read, view, size) if size else 0

    def shutdown(self) -> object:
        for _ in range(2):  # The first call only sends our notice; the second waits for the peer's.
            if self._has_sent_shutdown:
                lib.SSL_set_read_ahead(self._handle, 0)
            if self._run("shutdown", lib.SSL_shutdown):
                break
            self._has_sent_shutdown = True
        return self._socket and self._socket()

    def pending(self) -> int:
        return int(lib.SSL_pending(self._handle))

    def getpeercert(self, der: bool = False, /) -> object:
        if not lib.SSL_is_init_finished(self._handle):
            raise ValueError("handshake not done yet")
        certificate = lib.own(lib.SSL_get1_peer_certificate(self._handle), "X509_free")
        if not certificate:
            return None
        if der:
            return encode_certificate(certificate)
        is_verified = lib.SSL_CTX_get_verify_mode(lib.SSL_get_SSL_CTX(self._handle)) & VERIFY_PEER
        return decode_certificate(certificate) if is_verified else {}

    def get_verified_chain(self) -> list[Certificate] | None:
        return list(map(share_certificate, stack(lib.SSL_get0_verified_chain(self._handle)))) or None

    def get_unverified_chain(self) -> list[Certificate] | None:
        chain = list(map(share_certificate, stack(lib.SSL_get_peer_cert_chain(self._handle))))
        if self._is_server and (peer := lib.own(lib.SSL_get1_peer_certificate(self._handle), "X509_free")):
            chain.insert(0, share_certificate(index(peer)))
        return chain or None

    def get_channel_binding(self, cb_type: str = "tls-unique") -> bytes | None:
        if cb_type != "tls-unique":
            raise ValueError(f"'{cb_type}' channel binding type not implemented")
        is_ours = bool(lib.SSL_session_reused(self._handle)) == self._is_server
        data = bytearray(128)
        return bytes(data[:(lib.SSL_get_finished if is_ours else lib.SSL_get_peer_finished)(
            self._handle, data, len(data))]) or None

    def cipher(self) -> tuple[str, str, int] | None:
        return _describe_cipher(cipher) if (cipher := lib.SSL_get_current_cipher(self._handle)) else None

    def shared_ciphers(self) -> list[tuple[str, str, int]] | None:
        return list(map(_describe_cipher, stack(lib.SSL_get_ciphers(self._handle)))) or None

    def version(self) -> str | None:
        return lib.SSL_get_version(self._handle) if lib.SSL_is_init_finished(self._handle) else None

    def compression(self) -> str | None:
        method = lib.SSL_get_current_compression(self._handle)
        return lib.OBJ_nid2sn(lib.COMP_get_type(method)) if method else None

    def selected_alpn_protocol(self) -> str | None:
        text, size = bytearray(8), bytearray(4)
        lib.SSL_get0_alpn_selected(self._handle, text, size)
        return read(load(text, "P"), load(size, "I")).decode() or None

    def verify_client_post_handshake(self) -> None:
        check(lib.SSL_verify_client_post_handshake(self._handle))

    server_side = property(lambda self: self._is_server)
    server_hostname = property(lambda self: self._hostname)
    session_reused = property(lambda self: bool(lib.SSL_session_reused(self._handle)))

    @property
    def context(self) -> Any:
        return self._context

    @context.setter
    def context(self, context: object) -> None:
        from ._context import _SSLContext
        if not isinstance(context, _SSLContext):
            raise TypeError("The value must be a SSLContext")
        self._context = context
        lib.SSL_set_SSL_CTX(self._handle, context._openssl_handle)
        lib.SSL_set_msg_callback(self._handle, context._openssl_hooks.message_callback())

    @property
    def owner(self) -> object:
        return self._owner and self._owner()

    @owner.setter
    def owner(self, owner: object) -> None:
        self._owner = ref(owner)

    @property
    def session(self) -> object:
        current = lib.own(lib.SSL_get1_session(self._handle), "SSL_SESSION_free")
        if not current:
            return None
        session = object.__new__(SSLSession)
        # A copy, because closing without a shutdown spoils the original.
        session._handle = lib.own(check(lib.SSL_SESSION_dup(current)), "SSL_SESSION_free")
        session._context = self._context
        return session

    @session.setter
    def session(self, session: object) -> None:
        if not isinstance(session, SSLSession):
            raise TypeError("Value is not a SSLSession.")
        if session._context is not self._context:
            raise ValueError("Session refers to a different SSLContext.")
        if self._is_server:
            raise ValueError("Cannot set session for server-side SSLSocket.")
        if lib.SSL_is_init_finished(self._handle):
            raise ValueError("Cannot set session after handshake.")
        copy = lib.own(check(lib.SSL_SESSION_dup(session._handle)), "SSL_SESSION_free")
        check(lib.SSL_set_session(self._handle, copy))


def _wait(socket: Any, to_write: bool, deadline: float | None, action: str) -> None:
    if socket.fileno() < 0:
        raise SSLError("Underlying socket has been closed.")
    waiter = select.poll()
    waiter.register(socket, select.POLLOUT if to_write else select.POLLIN)
    if not waiter.poll(None if deadline is None else min(max(deadline - monotonic(), 0) * 1000, LARGEST_INT)):
        if action == "shutdown":
            action = "write" if to_write else "read"
        raise TimeoutError(f"The {action} operation timed out")
