"""The settings, certificates and callbacks that connections share."""

from __future__ import annotations

import _socket
import _warnings
import os
from _libffi import Handle, read, report_unraisable, store, write
from _native_library import TYPE_CHECKING, callback, last_errno
from _operator import index

from ._certificates import decode_certificate, encode_certificate
from ._connection import VERIFY_PEER, VERIFY_REQUIRE, MemoryBIO, _SSLSocket, connections
from ._constants import (ALERT_DESCRIPTION_HANDSHAKE_FAILURE, ALERT_DESCRIPTION_INTERNAL_ERROR, CERT_NONE,
                         CERT_REQUIRED, DEFAULT_OPTIONS, HOSTFLAG_NO_PARTIAL_WILDCARDS, OLD_VERSION_OPTIONS,
                         PROTO_MAXIMUM_SUPPORTED, PROTO_MINIMUM_SUPPORTED, PROTO_SSLv3, PROTO_TLSv1, PROTO_TLSv1_1,
                         PROTO_TLSv1_2, PROTO_TLSv1_3, PROTOCOL_TLS, PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER,
                         PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2, VERIFY_X509_TRUSTED_FIRST)
from ._openssl import SSLError, bio_over, check, failure, last_reason, lib, stack

if TYPE_CHECKING:
    from typing import Any

# Commands of SSL_CTX_ctrl.
_SET_DH, _SET_MODE, _SET_SERVER_NAME_CALLBACK, _SET_GROUPS = 3, 33, 53, 91
_SET_MINIMUM, _SET_MAXIMUM, _GET_MINIMUM, _GET_MAXIMUM = 123, 124, 130, 131
_STATISTICS = dict(number=20, connect=21, connect_good=22, connect_renegotiate=23, accept=24, accept_good=25,
                   accept_renegotiate=26, hits=27, misses=29, timeouts=30, cache_full=31)
_RELEASE_BUFFERS = 0x10
_EXTENSION_OK, _EXTENSION_FATAL, _EXTENSION_IGNORED = 0, 2, 3
_STORED_CERTIFICATE, _STORED_CRL = 1, 2
_VERIFY_MODES = [0, VERIFY_PEER, VERIFY_PEER | VERIFY_REQUIRE]  # By CERT_ constant.
_FIXED_VERSIONS = {PROTOCOL_TLSv1: PROTO_TLSv1, PROTOCOL_TLSv1_1: PROTO_TLSv1_1, PROTOCOL_TLSv1_2: PROTO_TLSv1_2}
_VERSION_NAMES = {PROTO_SSLv3: "SSLv3", PROTO_TLSv1: "TLSv1", PROTO_TLSv1_1: "TLSv1_1", PROTO_TLSv1_2: "TLSv1_2"}


def _deprecated(message: str) -> None:
    _warnings.warn(message, DeprecationWarning, 4)


def _connection_at(address: int) -> Any:
    return connections[address]()


@callback("iPPP")
def _on_server_name(ssl: int, alert: int, _: int) -> int:
    connection = _connection_at(ssl)
    function, name = connection.context.sni_callback, lib.SSL_get_servername(ssl, 0)
    if function is None:
        return _EXTENSION_OK
    fault = ALERT_DESCRIPTION_HANDSHAKE_FAILURE
    try:
        answer = function(connection.owner or connection, read(name).decode("ascii") if name else None,
                          connection.context)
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
def _on_protocol_offer(ssl: int, chosen: int, chosen_size: int, offer: int, offer_size: int, _: int) -> int:
    offered = _split_protocols(read(offer, offer_size))
    for name in _split_protocols(_connection_at(ssl).context._protocols):
        if name in offered:
            store(chosen, "P", offer + offered[name])
            store(chosen_size, "B", len(name))
            return _EXTENSION_OK
    return _EXTENSION_IGNORED


@callback("vPP")
def _on_secret(ssl: int, line: int) -> None:
    if path := _connection_at(ssl).context._key_log_path:
        with open(path, "ab") as log:
            log.write(read(line) + b"\n")


@callback("viiiPLPP")
def on_message(is_sent: int, version: int, content: int, address: int, size: int, ssl: int, _: int) -> None:
    connection, data = _connection_at(ssl), read(address, size)
    change_cipher, alert, handshake, header, inner = 20, 21, 22, 256, 257
    kind = 0x101 if content == change_cipher else data[1] if content == alert else -1
    if content in (handshake, header, inner):
        kind = data[0]
    if content == header:
        version = int.from_bytes(data[1:3])
    try:
        if function := connection.context._on_message:
            function(connection.owner or connection, "write" if is_sent else "read", version, content, kind, data)
    except BaseException as error:
        connection._callback_error = error


def _path(value: Any, name: str) -> bytes:
    try:
        path = os.fsencode(value)
    except TypeError:
        raise TypeError(f"{name} should be a valid filesystem path") from None
    if b"\0" in path:
        raise ValueError("embedded null byte")
    return path


def _check_file(status: int) -> None:
    number = last_errno()
    if status == 1:
        return
    if number:
        lib.ERR_clear_error()
        raise OSError(number, os.strerror(number))
    raise failure()


def _password_bytes(password: object, complaint: str) -> bytes:
    if not isinstance(password, (str, bytes, bytearray)):
        raise TypeError(complaint)
    return password.encode() if isinstance(password, str) else bytes(password)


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
    _handle: Handle
    _protocol: int
    _checks_hostname = _authenticates_later = False
    _hostname_flags = 0
    _protocols = b""
    _on_message: Any = None
    _on_server_name: Any = None
    _key_log: Any = None
    _key_log_path: Any = None

    def __new__(cls, protocol: int, /) -> _SSLContext:
        protocol = index(protocol)
        method = {PROTOCOL_TLS_CLIENT: lib.TLS_client_method, PROTOCOL_TLS_SERVER: lib.TLS_server_method}.get(protocol)
        if method is None:
            if protocol != PROTOCOL_TLS and protocol not in _FIXED_VERSIONS:
                raise ValueError(f"invalid or unsupported protocol version {protocol}")
            _deprecated(f"ssl.PROTOCOL_{_VERSION_NAMES.get(_FIXED_VERSIONS.get(protocol, 0), 'TLS')} is deprecated")
        self = super().__new__(cls)
        self._handle = context = lib.own(check(lib.SSL_CTX_new((method or lib.TLS_method)())), "SSL_CTX_free")
        self._protocol = protocol
        if protocol in _FIXED_VERSIONS:
            for bound in (_SET_MINIMUM, _SET_MAXIMUM):
                self._control(bound, _FIXED_VERSIONS[protocol])
        self._checks_hostname = protocol == PROTOCOL_TLS_CLIENT
        lib.SSL_CTX_set_verify(context, _VERIFY_MODES[CERT_REQUIRED if self._checks_hostname else CERT_NONE], None)
        lib.SSL_CTX_set_options(context, DEFAULT_OPTIONS)
        self._control(_SET_MODE, _RELEASE_BUFFERS)
        lib.SSL_CTX_set_session_id_context(context, b"Python", 6)
        lib.X509_VERIFY_PARAM_set_flags(lib.SSL_CTX_get0_param(context), VERIFY_X509_TRUSTED_FIRST)
        self._host_flags = HOSTFLAG_NO_PARTIAL_WILDCARDS
        return self

    def _control(self, command: int, number: int = 0, pointer: object = None) -> int:
        return int(lib.SSL_CTX_ctrl(self._handle, command, number, pointer))

    def _connect(self, transport: object, is_server: bool, hostname: str | None, owner: object,
                 session: object) -> _SSLSocket:
        if self._protocol == (PROTOCOL_TLS_CLIENT if is_server else PROTOCOL_TLS_SERVER):
            role, other = ("server", "CLIENT") if is_server else ("client", "SERVER")
            raise failure(f"Cannot create a {role} socket with a PROTOCOL_TLS_{other} context", 0)
        return _SSLSocket(self, transport, bool(is_server), hostname, owner, session)

    def _wrap_socket(self, sock: object, server_side: bool, server_hostname: str | None = None, *,
                     owner: object = None, session: object = None) -> _SSLSocket:
        if not isinstance(sock, _socket.socket):
            raise TypeError(f"_wrap_socket() argument 'sock' must be _socket.socket, not {type(sock).__name__}")
        return self._connect(sock, server_side, server_hostname, owner, session)

    def _wrap_bio(self, incoming: object, outgoing: object, server_side: bool, server_hostname: str | None = None, *,
                  owner: object = None, session: object = None) -> _SSLSocket:
        for name, bio in (("incoming", incoming), ("outgoing", outgoing)):
            if not isinstance(bio, MemoryBIO):
                raise TypeError(f"_wrap_bio() argument '{name}' must be _ssl.MemoryBIO, not {type(bio).__name__}")
        return self._connect((incoming, outgoing), server_side, server_hostname, owner, session)

    # --- Certificates and keys ---

    def load_cert_chain(self, certfile: object, keyfile: object = None, password: Any = None) -> None:
        chain = _path(certfile, "certfile")
        key = chain if keyfile is None else _path(keyfile, "keyfile")
        if password is not None and not callable(password):
            password = _password_bytes(password, "password should be a string or callable")
        errors: list[BaseException] = []

        @callback("iPiiP")
        def give_password(place: int, room: int, *_: int) -> int:
            try:
                secret = password if isinstance(password, bytes) else _password_bytes(
                    password(), "password callback must return a string")
                if len(secret) > room:
                    raise ValueError(f"password cannot be longer than {room} bytes")
            except BaseException as error:
                errors.append(error)
                return -1
            write(place, secret)
            return len(secret)

        lib.ERR_clear_error()
        last_errno()
        lib.SSL_CTX_set_default_passwd_cb(self._handle, None if password is None else give_password.address)
        try:
            _check_file(lib.SSL_CTX_use_certificate_chain_file(self._handle, chain))
            _check_file(lib.SSL_CTX_use_PrivateKey_file(self._handle, key, 1))
        except OSError:
            if errors:
                raise errors[0] from None
            raise
        finally:
            lib.SSL_CTX_set_default_passwd_cb(self._handle, None)
        check(lib.SSL_CTX_check_private_key(self._handle))

    def load_verify_locations(self, cafile: object = None, capath: object = None, cadata: Any = None) -> None:
        if cafile is None and capath is None and cadata is None:
            raise TypeError("cafile, capath and cadata cannot be all omitted")
        file = None if cafile is None else _path(cafile, "cafile")
        folder = None if capath is None else _path(capath, "capath")
        lib.ERR_clear_error()
        if cadata is not None:
            self._trust(cadata)
        if file is not None or folder is not None:
            last_errno()
            _check_file(lib.SSL_CTX_load_verify_locations(self._handle, file, folder))

    def _trust(self, given: Any) -> None:
        is_pem = isinstance(given, str)
        try:
            data = given.encode("ascii") if is_pem else memoryview(given).tobytes()
        except (TypeError, UnicodeEncodeError):
            raise TypeError("cadata should be an ASCII string or a bytes-like object") from None
        if not data:
            raise ValueError("Empty certificate data")
        bio, count = bio_over(data), 0
        while lib.BIO_ctrl_pending(bio):
            certificate = lib.own(lib.PEM_read_bio_X509(bio, None, None, None) if is_pem
                                  else lib.d2i_X509_bio(bio, None), "X509_free")
            if not certificate:
                if count and last_reason() == "NO_START_LINE":
                    break
                if count:
                    raise failure()
                lib.ERR_clear_error()
                raise failure(f"{'no start line' if is_pem else 'not enough data'}: "
                              "cadata does not contain a certificate", 0)
            check(lib.X509_STORE_add_cert(lib.SSL_CTX_get_cert_store(self._handle), certificate))
            count += 1
        lib.ERR_clear_error()

    def set_default_verify_paths(self) -> None:
        check(lib.SSL_CTX_set_default_verify_paths(self._handle))

    def _stored(self, kind: int) -> list[int]:
        entries = stack(lib.X509_STORE_get0_objects(lib.SSL_CTX_get_cert_store(self._handle)))
        return [entry for entry in entries if lib.X509_OBJECT_get_type(entry) == kind]

    def _authorities(self) -> list[int]:
        return list(filter(lib.X509_check_ca, map(lib.X509_OBJECT_get0_X509, self._stored(_STORED_CERTIFICATE))))

    def cert_store_stats(self) -> dict[str, int]:
        return {"x509": len(self._stored(_STORED_CERTIFICATE)), "crl": len(self._stored(_STORED_CRL)),
                "x509_ca": len(self._authorities())}

    def get_ca_certs(self, binary_form: bool = False) -> list[object]:
        return [encode_certificate(each) if binary_form else decode_certificate(each) for each in self._authorities()]

    # --- Algorithms ---

    def set_ciphers(self, ciphers: str, /) -> None:
        if not isinstance(ciphers, str):
            raise TypeError(f"set_ciphers() argument must be str, not {type(ciphers).__name__}")
        if not lib.SSL_CTX_set_cipher_list(self._handle, ciphers):
            lib.ERR_clear_error()
            raise SSLError("No cipher can be selected.")

    def get_ciphers(self) -> list[dict[str, object]]:
        return list(map(_describe_cipher, stack(lib.SSL_CTX_get_ciphers(self._handle))))

    def load_dh_params(self, path: Any, /) -> None:
        with open(os.fspath(path), "rb") as file:
            bio = bio_over(file.read())
        check(self._control(_SET_DH, 0, lib.own(check(lib.PEM_read_bio_DHparams(bio, None, None, None)), "DH_free")))

    def set_ecdh_curve(self, name: Any, /) -> None:
        nid = lib.OBJ_sn2nid(_path(name, "name"))
        if not nid:
            raise ValueError(f"unknown elliptic curve name {name!r}")
        groups = bytearray(4)
        store(groups, "i", nid)
        check(self._control(_SET_GROUPS, 1, groups))

    def _set_alpn_protocols(self, protocols: Any, /) -> None:
        self._protocols = memoryview(protocols).tobytes()
        if lib.SSL_CTX_set_alpn_protos(self._handle, self._protocols, len(self._protocols)):
            raise failure()
        lib.SSL_CTX_set_alpn_select_cb(self._handle, _on_protocol_offer.address, None)

    def session_stats(self) -> dict[str, int]:
        return {name: self._control(command) for name, command in _STATISTICS.items()}

    # --- Settings ---

    protocol = property(lambda self: self._protocol)
    security_level = property(lambda self: lib.SSL_CTX_get_security_level(self._handle))

    @property
    def check_hostname(self) -> bool:
        return self._checks_hostname

    @check_hostname.setter
    def check_hostname(self, checks: object) -> None:
        if checks and not lib.SSL_CTX_get_verify_mode(self._handle):
            lib.SSL_CTX_set_verify(self._handle, _VERIFY_MODES[CERT_REQUIRED], None)
        self._checks_hostname = bool(checks)

    @property
    def verify_mode(self) -> int:
        return _VERIFY_MODES.index(lib.SSL_CTX_get_verify_mode(self._handle) & _VERIFY_MODES[CERT_REQUIRED])

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if index(mode) not in range(len(_VERIFY_MODES)):
            raise ValueError("invalid value for verify_mode")
        if mode == CERT_NONE and self._checks_hostname:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        lib.SSL_CTX_set_verify(self._handle, _VERIFY_MODES[mode], None)

    @property
    def verify_flags(self) -> int:
        return int(lib.X509_VERIFY_PARAM_get_flags(lib.SSL_CTX_get0_param(self._handle)))

    @verify_flags.setter
    def verify_flags(self, flags: int) -> None:
        parameters, flags = lib.SSL_CTX_get0_param(self._handle), index(flags)
        check(lib.X509_VERIFY_PARAM_clear_flags(parameters, ~flags))
        check(lib.X509_VERIFY_PARAM_set_flags(parameters, flags))

    @property
    def _host_flags(self) -> int:
        return self._hostname_flags

    @_host_flags.setter
    def _host_flags(self, flags: int) -> None:
        lib.X509_VERIFY_PARAM_set_hostflags(lib.SSL_CTX_get0_param(self._handle), flags)
        self._hostname_flags = flags

    @property
    def options(self) -> int:
        return int(lib.SSL_CTX_get_options(self._handle))

    @options.setter
    def options(self, options: int) -> None:
        options = index(options)
        if options & ~lib.SSL_CTX_get_options(self._handle) & OLD_VERSION_OPTIONS:
            _deprecated("ssl.OP_NO_SSL*/ssl.OP_NO_TLS* options are deprecated")
        lib.SSL_CTX_clear_options(self._handle, ~options)
        lib.SSL_CTX_set_options(self._handle, options)

    @property
    def minimum_version(self) -> int:
        return self._control(_GET_MINIMUM) or PROTO_MINIMUM_SUPPORTED

    @minimum_version.setter
    def minimum_version(self, version: int) -> None:
        self._set_bound(_SET_MINIMUM, version, {PROTO_MINIMUM_SUPPORTED: 0, PROTO_MAXIMUM_SUPPORTED: PROTO_TLSv1_3})

    @property
    def maximum_version(self) -> int:
        return self._control(_GET_MAXIMUM) or PROTO_MAXIMUM_SUPPORTED

    @maximum_version.setter
    def maximum_version(self, version: int) -> None:
        self._set_bound(_SET_MAXIMUM, version, {PROTO_MINIMUM_SUPPORTED: PROTO_TLSv1, PROTO_MAXIMUM_SUPPORTED: 0})

    def _set_bound(self, command: int, version: int, extremes: dict[int, int]) -> None:
        version = index(version)
        if self._protocol in _FIXED_VERSIONS:
            raise ValueError("The context's protocol doesn't support modification of highest and lowest version.")
        if version not in extremes and not PROTO_SSLv3 <= version <= PROTO_TLSv1_3:
            raise ValueError(f"Unsupported TLS/SSL version {version:#x}")
        if PROTO_SSLv3 <= version < PROTO_TLSv1_2:
            _warnings.warn(f"ssl.TLSVersion.{_VERSION_NAMES[version]} is deprecated", DeprecationWarning, 4)
        if not self._control(command, extremes.get(version, version)):
            raise ValueError(f"Unsupported protocol version {version:#x}")

    @property
    def num_tickets(self) -> int:
        return int(lib.SSL_CTX_get_num_tickets(self._handle))

    @num_tickets.setter
    def num_tickets(self, count: int) -> None:
        if index(count) < 0:
            raise ValueError("value must be non-negative")
        if self._protocol != PROTOCOL_TLS_SERVER:
            raise ValueError("SSLContext is not a server context.")
        check(lib.SSL_CTX_set_num_tickets(self._handle, count))

    @property
    def post_handshake_auth(self) -> bool:
        return self._authenticates_later

    @post_handshake_auth.setter
    def post_handshake_auth(self, enabled: object) -> None:
        self._authenticates_later = bool(enabled)

    # --- Callbacks ---

    @property
    def sni_callback(self) -> Any:
        return self._on_server_name

    @sni_callback.setter
    def sni_callback(self, function: object) -> None:
        if self._protocol == PROTOCOL_TLS_CLIENT:
            raise ValueError("sni_callback cannot be set on TLS_CLIENT context")
        if function is not None and not callable(function):
            raise TypeError("not a callable object")
        self._on_server_name = function
        lib.SSL_CTX_callback_ctrl(self._handle, _SET_SERVER_NAME_CALLBACK,
                                  None if function is None else _on_server_name.address)

    @property
    def _msg_callback(self) -> Any:
        return self._on_message

    @_msg_callback.setter
    def _msg_callback(self, function: object) -> None:
        if function is not None and not callable(function):
            raise TypeError("callback must be callable.")
        self._on_message = function
        lib.SSL_CTX_set_msg_callback(self._handle, None if function is None else on_message.address)

    @property
    def keylog_filename(self) -> Any:
        return self._key_log

    @keylog_filename.setter
    def keylog_filename(self, path: Any) -> None:
        if path is not None:
            with open(os.fspath(path), "ab") as log:
                if not log.tell():
                    log.write(b"# TLS secrets log file, generated by OpenSSL / Python\n")
        self._key_log, self._key_log_path = path, path and os.path.abspath(path)
        lib.SSL_CTX_set_keylog_callback(self._handle, None if path is None else _on_secret.address)
