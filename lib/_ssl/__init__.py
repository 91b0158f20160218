"""What the `ssl` module is built on: OpenSSL 3, called through _libffi."""
# flake8: noqa: F401, F403

import _warnings
from _native_library import int_argument as _int, plain_bytes as _plain_bytes

from ._certificates import ENCODING_DER, ENCODING_PEM, Certificate, _test_decode_cert, nid2obj, txt2obj
from ._connection import MemoryBIO, SSLSession, _SSLSocket
from ._constants import *
from ._context import _SSLContext
from ._openssl import (LARGEST_INT as _LARGEST_INT, SSL_ERROR_EOF, SSL_ERROR_INVALID_ERROR_CODE, SSL_ERROR_SSL,
                       SSL_ERROR_SYSCALL, SSL_ERROR_WANT_CONNECT, SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE,
                       SSL_ERROR_WANT_X509_LOOKUP, SSL_ERROR_ZERO_RETURN, SSLCertVerificationError, SSLEOFError,
                       SSLError, SSLSyscallError, SSLWantReadError, SSLWantWriteError, SSLZeroReturnError,
                       check as _check, lib as _lib)

for _public in (Certificate, MemoryBIO, SSLSession, _SSLContext, _SSLSocket):
    _public.__module__ = __name__

OPENSSL_VERSION: str = _lib.OpenSSL_version(0)
OPENSSL_VERSION_NUMBER: int = _lib.OpenSSL_version_num()
OPENSSL_VERSION_INFO = _OPENSSL_API_VERSION = tuple(
    OPENSSL_VERSION_NUMBER >> shift & mask for shift, mask in ((28, 255), (20, 255), (12, 255), (4, 255), (0, 15)))
_DEFAULT_CIPHERS = "ALL:!COMPLEMENTOFDEFAULT:!eNULL"  # OpenSSL's own; the system's configuration narrows it.


def get_default_verify_paths() -> tuple[str, str, str, str]:
    return (_lib.X509_get_default_cert_file_env(), _lib.X509_get_default_cert_file(),
            _lib.X509_get_default_cert_dir_env(), _lib.X509_get_default_cert_dir())


def RAND_status() -> bool:
    return bool(_lib.RAND_status())


def RAND_add(string: str | bytes, entropy: float, /) -> None:
    data = _plain_bytes(string)[:_LARGEST_INT]
    _lib.RAND_add(data, len(data), entropy)


def RAND_bytes(n: int, /) -> bytes:
    if (n := _int(n)) < 0:
        raise ValueError("num must be positive")
    data = bytearray(n)
    _check(_lib.RAND_bytes(data, len(data)))
    return bytes(data)


def RAND_pseudo_bytes(n: int, /) -> tuple[bytes, bool]:
    _warnings.warn("ssl.RAND_pseudo_bytes() is deprecated", DeprecationWarning, 2)
    return RAND_bytes(n), True
