"""The settings that connections share."""

from __future__ import annotations

import _socket
import _warnings
import os
from _libffi import Handle, store
from _native_library import TYPE_CHECKING, int_argument, path_argument, refuse_pickling
from _operator import index

from . import _callbacks, _credentials
from ._certificates import decode_certificate, encode_certificate
from ._connection import VERIFY_PEER, VERIFY_REQUIRE, MemoryBIO, _SSLSocket
from ._constants import (CERT_NONE, CERT_REQUIRED, DEFAULT_OPTIONS, HOSTFLAG_NO_PARTIAL_WILDCARDS, OLD_VERSION_OPTIONS,
                         PROTO_MAXIMUM_SUPPORTED, PROTO_MINIMUM_SUPPORTED, PROTO_SSLv3, PROTO_TLSv1, PROTO_TLSv1_1,
                         PROTO_TLSv1_2, PROTO_TLSv1_3, PROTOCOL_TLS, PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER,
                         PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2, VERIFY_X509_TRUSTED_FIRST)
from ._openssl import SSLError, bio_over, check, failure, lib, stack

if TYPE_CHECKING:
    from typing import Any

# Commands of SSL_CTX_ctrl.
_SET_DH, _SET_MODE, _SET_SERVER_NAME_CALLBACK, _SET_GROUPS = 3, 33, 53, 91
_SET_MINIMUM, _SET_MAXIMUM, _GET_MINIMUM, _GET_MAXIMUM = 123, 124, 130, 131
_STATISTICS = dict(number=20, connect=21, connect_good=22, connect_renegotiate=23, accept=24, accept_good=25,
                   accept_renegotiate=26, hits=27, misses=29, timeouts=30, cache_full=31)
_RELEASE_BUFFERS = 0x10
_VERIFY_MODES = [0, VERIFY_PEER, VERIFY_PEER | VERIFY_REQUIRE]  # By CERT_ constant.
_FIXED_VERSIONS = {PROTOCOL_TLSv1: PROTO_TLSv1, PROTOCOL_TLSv1_1: PROTO_TLSv1_1, PROTOCOL_TLSv1_2: PROTO_TLSv1_2}
_VERSION_NAMES = {PROTO_SSLv3: "SSLv3", PROTO_TLSv1: "TLSv1", PROTO_TLSv1_1: "TLSv1_1", PROTO_TLSv1_2: "TLSv1_2"}


def _deprecated(message: str, depth: int = 1) -> None:
    """Blames the caller of the `ssl` module, which is `depth` calls of ours away."""
    _warnings.warn(message, DeprecationWarning, depth + 3)


def _describe_cipher(cipher: int) -> dict[str, object]:
    text, bits = bytearray(512), bytearray(4)
    strength = lib.SSL_CIPHER_get_bits(cipher, bits)
    parts = {"symmetric": lib.SSL_CIPHER_get_cipher_nid, "digest": lib.SSL_CIPHER_get_digest_nid,
             "kea": lib.SSL_CIPHER_get_kx_nid, "auth": lib.SSL_CIPHER_get_auth_nid}
    return {"id": lib.SSL_CIPHER_get_id(cipher), "name": lib.SSL_CIPHER_get_name(cipher),
            "protocol": lib.SSL_CIPHER_get_version(cipher),
            "description": lib.SSL_CIPHER_description(cipher, text, len(text)).removesuffix("\n"),
            "strength_bits": strength, "alg_bits": memoryview(bits).cast("i")[0],
            "aead": bool(lib.SSL_CIPHER_is_aead(cipher)),
            **{key: lib.OBJ_nid2ln(nid) if (nid := part(cipher)) else None for key, part in parts.items()}}


class _SSLContext:
    """Programs subclass this, so its own attributes have names that theirs will not."""

    _openssl_handle: Handle
    _openssl_hooks: _callbacks.Hooks
    __protocol: int
    __checks_hostname = __authenticates_later = False
    __host_flags = 0
    __reduce__ = refuse_pickling

    def __new__(cls, protocol: int, /) -> _SSLContext:
        protocol = index(protocol)
        method = {PROTOCOL_TLS_CLIENT: lib.TLS_client_method, PROTOCOL_TLS_SERVER: lib.TLS_server_method}.get(protocol)
        if method is None:
            if protocol != PROTOCOL_TLS and protocol not in _FIXED_VERSIONS:
                raise ValueError(f"invalid or unsupported protocol version {protocol}")
            _deprecated(f"ssl.PROTOCOL_{_VERSION_NAMES.get(_FIXED_VERSIONS.get(protocol, 0), 'TLS')} is deprecated")
        self = super().__new__(cls)
        self._openssl_handle = context = lib.own(check(lib.SSL_CTX_new((method or lib.TLS_method)())), "SSL_CTX_free")
        self._openssl_hooks, self.__protocol = _callbacks.Hooks(), protocol
        if protocol in _FIXED_VERSIONS:
            for bound in (_SET_MINIMUM, _SET_MAXIMUM):
                self.__control(bound, _FIXED_VERSIONS[protocol])
        self.__checks_hostname = protocol == PROTOCOL_TLS_CLIENT
        lib.SSL_CTX_set_verify(context, _VERIFY_MODES[CERT_REQUIRED if self.__checks_hostname else CERT_NONE], None)
        lib.SSL_CTX_set_options(context, DEFAULT_OPTIONS)
        self.__control(_SET_MODE, _RELEASE_BUFFERS)
        lib.SSL_CTX_set_session_id_context(context, b"Python", 6)
        lib.X509_VERIFY_PARAM_set_flags(lib.SSL_CTX_get0_param(context), VERIFY_X509_TRUSTED_FIRST)
        self._host_flags = HOSTFLAG_NO_PARTIAL_WILDCARDS
        return self

    def __control(self, command: int, number: int = 0, pointer: object = None) -> int:
        return int(lib.SSL_CTX_ctrl(self._openssl_handle, command, number, pointer))

    def __connect(self, transport: object, is_server: bool, hostname: str | None, owner: object,
                  session: object) -> _SSLSocket:
        if self.__protocol == (PROTOCOL_TLS_CLIENT if is_server else PROTOCOL_TLS_SERVER):
            role, other = ("server", "CLIENT") if is_server else ("client", "SERVER")
            raise failure(f"Cannot create a {role} socket with a PROTOCOL_TLS_{other} context", 0)
        return _SSLSocket(self, transport, bool(is_server), hostname, owner, session)

    def _wrap_socket(self, sock: object, server_side: bool, server_hostname: str | None = None, *,
                     owner: object = None, session: object = None) -> _SSLSocket:
        if not isinstance(sock, _socket.socket):
            raise TypeError(f"_wrap_socket() argument 'sock' must be _socket.socket, not {type(sock).__name__}")
        return self.__connect(sock, server_side, server_hostname, owner, session)

    def _wrap_bio(self, incoming: object, outgoing: object, server_side: bool, server_hostname: str | None = None, *,
                  owner: object = None, session: object = None) -> _SSLSocket:
        for name, bio in (("incoming", incoming), ("outgoing", outgoing)):
            if not isinstance(bio, MemoryBIO):
                raise TypeError(f"_wrap_bio() argument '{name}' must be _ssl.MemoryBIO, not {type(bio).__name__}")
        return self.__connect((incoming, outgoing), server_side, server_hostname, owner, session)

    # --- Certificates and keys ---

    def load_cert_chain(self, certfile: object, keyfile: object = None, password: object = None) -> None:
        _credentials.load_cert_chain(self._openssl_handle, certfile, keyfile, password)

    def load_verify_locations(self, cafile: object = None, capath: object = None, cadata: object = None) -> None:
        _credentials.load_verify_locations(self._openssl_handle, cafile, capath, cadata)

    def set_default_verify_paths(self) -> None:
        check(lib.SSL_CTX_set_default_verify_paths(self._openssl_handle))

    def cert_store_stats(self) -> dict[str, int]:
        return _credentials.cert_store_stats(self._openssl_handle)

    def get_ca_certs(self, binary_form: bool = False) -> list[object]:
        convert = encode_certificate if binary_form else decode_certificate
        return [convert(each) for each in _credentials.authorities(self._openssl_handle)]

    # --- Algorithms ---

    def set_ciphers(self, ciphers: str, /) -> None:
        if not isinstance(ciphers, str):
            raise TypeError(f"set_ciphers() argument must be str, not {type(ciphers).__name__}")
        if not lib.SSL_CTX_set_cipher_list(self._openssl_handle, ciphers):
            lib.ERR_clear_error()
            raise SSLError("No cipher can be selected.")

    def get_ciphers(self) -> list[dict[str, object]]:
        return list(map(_describe_cipher, stack(lib.SSL_CTX_get_ciphers(self._openssl_handle))))

    def load_dh_params(self, path: Any, /) -> None:
        with open(os.fspath(path), "rb") as file:
            bio = bio_over(file.read())
        parameters = lib.own(check(lib.PEM_read_bio_DHparams(bio, None, None, None)), "DH_free")
        check(self.__control(_SET_DH, 0, parameters))

    def set_ecdh_curve(self, name: Any, /) -> None:
        nid = lib.OBJ_sn2nid(path_argument(name))
        if not nid:
            raise ValueError(f"unknown elliptic curve name {name!r}")
        groups = bytearray(4)
        store(groups, "i", nid)
        check(self.__control(_SET_GROUPS, 1, groups))

    def _set_alpn_protocols(self, protocols: Any, /) -> None:
        packed = memoryview(protocols).tobytes()
        if lib.SSL_CTX_set_alpn_protos(self._openssl_handle, packed, len(packed)):
            raise failure()
        self._openssl_hooks.protocols = packed
        lib.SSL_CTX_set_alpn_select_cb(self._openssl_handle, _callbacks.on_protocol_offer.address, None)

    def session_stats(self) -> dict[str, int]:
        return {name: self.__control(command) for name, command in _STATISTICS.items()}

    # --- Settings ---

    protocol = property(lambda self: self.__protocol)
    security_level = property(lambda self: lib.SSL_CTX_get_security_level(self._openssl_handle))

    @property
    def check_hostname(self) -> bool:
        return self.__checks_hostname

    @check_hostname.setter
    def check_hostname(self, checks: object) -> None:
        if checks and not lib.SSL_CTX_get_verify_mode(self._openssl_handle):
            lib.SSL_CTX_set_verify(self._openssl_handle, _VERIFY_MODES[CERT_REQUIRED], None)
        self.__checks_hostname = bool(checks)

    @property
    def verify_mode(self) -> int:
        return _VERIFY_MODES.index(lib.SSL_CTX_get_verify_mode(self._openssl_handle) & _VERIFY_MODES[CERT_REQUIRED])

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if index(mode) not in range(len(_VERIFY_MODES)):
            raise ValueError("invalid value for verify_mode")
        if mode == CERT_NONE and self.__checks_hostname:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        lib.SSL_CTX_set_verify(self._openssl_handle, _VERIFY_MODES[mode], None)

    @property
    def verify_flags(self) -> int:
        return int(lib.X509_VERIFY_PARAM_get_flags(lib.SSL_CTX_get0_param(self._openssl_handle)))

    @verify_flags.setter
    def verify_flags(self, flags: int) -> None:
        parameters, flags = lib.SSL_CTX_get0_param(self._openssl_handle), index(flags)
        check(lib.X509_VERIFY_PARAM_clear_flags(parameters, ~flags))
        check(lib.X509_VERIFY_PARAM_set_flags(parameters, flags))

    @property
    def _host_flags(self) -> int:
        return self.__host_flags

    @_host_flags.setter
    def _host_flags(self, flags: int) -> None:
        lib.X509_VERIFY_PARAM_set_hostflags(lib.SSL_CTX_get0_param(self._openssl_handle), flags)
        self.__host_flags = flags

    @property
    def options(self) -> int:
        return int(lib.SSL_CTX_get_options(self._openssl_handle))

    @options.setter
    def options(self, options: int) -> None:
        options = int_argument(options, 64)
        if options & ~lib.SSL_CTX_get_options(self._openssl_handle) & OLD_VERSION_OPTIONS:
            _deprecated("ssl.OP_NO_SSL*/ssl.OP_NO_TLS* options are deprecated")
        lib.SSL_CTX_clear_options(self._openssl_handle, ~options)
        lib.SSL_CTX_set_options(self._openssl_handle, options)

    @property
    def minimum_version(self) -> int:
        return self.__control(_GET_MINIMUM) or PROTO_MINIMUM_SUPPORTED

    @minimum_version.setter
    def minimum_version(self, version: int) -> None:
        self.__set_bound(_SET_MINIMUM, version, {PROTO_MINIMUM_SUPPORTED: 0, PROTO_MAXIMUM_SUPPORTED: PROTO_TLSv1_3})

    @property
    def maximum_version(self) -> int:
        return self.__control(_GET_MAXIMUM) or PROTO_MAXIMUM_SUPPORTED

    @maximum_version.setter
    def maximum_version(self, version: int) -> None:
        self.__set_bound(_SET_MAXIMUM, version, {PROTO_MINIMUM_SUPPORTED: PROTO_TLSv1, PROTO_MAXIMUM_SUPPORTED: 0})

    def __set_bound(self, command: int, version: int, extremes: dict[int, int]) -> None:
        version = index(version)
        if self.__protocol in _FIXED_VERSIONS:
            raise ValueError("The context's protocol doesn't support modification of highest and lowest version.")
        if version not in extremes and not PROTO_SSLv3 <= version <= PROTO_TLSv1_3:
            raise ValueError(f"Unsupported TLS/SSL version {version:#x}")
        if PROTO_SSLv3 <= version < PROTO_TLSv1_2:
            _deprecated(f"ssl.TLSVersion.{_VERSION_NAMES[version]} is deprecated", depth=2)
        if not self.__control(command, extremes.get(version, version)):
            raise ValueError(f"Unsupported protocol version {version:#x}")

    @property
    def num_tickets(self) -> int:
        return int(lib.SSL_CTX_get_num_tickets(self._openssl_handle))

    @num_tickets.setter
    def num_tickets(self, count: int) -> None:
        if (count := int_argument(count, 64)) < 0:
            raise ValueError("value must be non-negative")
        if self.__protocol != PROTOCOL_TLS_SERVER:
            raise ValueError("SSLContext is not a server context.")
        check(lib.SSL_CTX_set_num_tickets(self._openssl_handle, count))

    @property
    def post_handshake_auth(self) -> bool:
        return self.__authenticates_later

    @post_handshake_auth.setter
    def post_handshake_auth(self, enabled: object) -> None:
        self.__authenticates_later = bool(enabled)

    # --- Callbacks ---

    @property
    def sni_callback(self) -> Any:
        return self._openssl_hooks.on_server_name

    @sni_callback.setter
    def sni_callback(self, function: object) -> None:
        if self.__protocol == PROTOCOL_TLS_CLIENT:
            raise ValueError("sni_callback cannot be set on TLS_CLIENT context")
        if function is not None and not callable(function):
            raise TypeError("not a callable object")
        self._openssl_hooks.on_server_name = function
        lib.SSL_CTX_callback_ctrl(self._openssl_handle, _SET_SERVER_NAME_CALLBACK,
                                  None if function is None else _callbacks.on_server_name.address)

    @property
    def _msg_callback(self) -> Any:
        return self._openssl_hooks.on_message

    @_msg_callback.setter
    def _msg_callback(self, function: object) -> None:
        if function is not None and not callable(function):
            raise TypeError("callback must be callable.")
        self._openssl_hooks.on_message = function
        lib.SSL_CTX_set_msg_callback(self._openssl_handle, self._openssl_hooks.message_callback())

    @property
    def keylog_filename(self) -> Any:
        return self._openssl_hooks.key_log

    @keylog_filename.setter
    def keylog_filename(self, path: Any) -> None:
        if path is not None:
            with open(os.fspath(path), "ab") as log:
                if not log.tell():
                    log.write(b"# TLS secrets log file, generated by OpenSSL / Python\n")
        hooks = self._openssl_hooks
        hooks.key_log, hooks.key_log_path = path, path and os.path.abspath(path)
        lib.SSL_CTX_set_keylog_callback(self._openssl_handle, None if path is None else _callbacks.on_secret.address)
