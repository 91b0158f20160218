"""A context's own certificate and key, and the authorities that it trusts."""

from __future__ import annotations

import os
from _libffi import Handle, write
from _native_library import TYPE_CHECKING, callback, last_errno, path_argument, plain_bytes

from ._openssl import bio_over, check, failure, last_reason, lib, stack

if TYPE_CHECKING:
    from typing import Any

_STORED_CERTIFICATE, _STORED_CRL = 1, 2


def _path(value: object, name: str) -> bytes:
    try:
        return path_argument(value)
    except TypeError:
        raise TypeError(f"{name} should be a valid filesystem path") from None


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
    return plain_bytes(password)


def load_cert_chain(context: Handle, certfile: object, keyfile: object, password: Any) -> None:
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
    lib.SSL_CTX_set_default_passwd_cb(context, None if password is None else give_password.address)
    try:
        _check_file(lib.SSL_CTX_use_certificate_chain_file(context, chain))
        _check_file(lib.SSL_CTX_use_PrivateKey_file(context, key, 1))
    except OSError:
        if errors:
            raise errors[0] from None
        raise
    finally:
        lib.SSL_CTX_set_default_passwd_cb(context, None)
    check(lib.SSL_CTX_check_private_key(context))


def load_verify_locations(context: Handle, cafile: object, capath: object, cadata: object) -> None:
    if cafile is None and capath is None and cadata is None:
        raise TypeError("cafile, capath and cadata cannot be all omitted")
    file = None if cafile is None else _path(cafile, "cafile")
    folder = None if capath is None else _path(capath, "capath")
    lib.ERR_clear_error()
    if cadata is not None:
        _trust(context, cadata)
    if file is not None or folder is not None:
        last_errno()
        _check_file(lib.SSL_CTX_load_verify_locations(context, file, folder))


def _trust(context: Handle, given: Any) -> None:
    is_pem = isinstance(given, str)
    try:
        data = str.encode(given, "ascii") if is_pem else memoryview(given).tobytes()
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
        check(lib.X509_STORE_add_cert(lib.SSL_CTX_get_cert_store(context), certificate))
        count += 1
    lib.ERR_clear_error()


def _stored(context: Handle, kind: int) -> list[int]:
    entries = stack(lib.X509_STORE_get0_objects(lib.SSL_CTX_get_cert_store(context)))
    return [entry for entry in entries if lib.X509_OBJECT_get_type(entry) == kind]


def authorities(context: Handle) -> list[int]:
    return list(filter(lib.X509_check_ca, map(lib.X509_OBJECT_get0_X509, _stored(context, _STORED_CERTIFICATE))))


def cert_store_stats(context: Handle) -> dict[str, int]:
    return {"x509": len(_stored(context, _STORED_CERTIFICATE)), "crl": len(_stored(context, _STORED_CRL)),
            "x509_ca": len(authorities(context))}
