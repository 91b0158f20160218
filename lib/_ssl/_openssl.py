"""The functions of OpenSSL 3 that _ssl uses, and its errors."""

from __future__ import annotations

from _libffi import Handle, load, read
from _native_library import Library

lib = Library("_ssl", "libssl.so.3", {
    "P": "TLS_method TLS_client_method TLS_server_method BIO_s_mem",
    "L": "ERR_peek_last_error OpenSSL_version_num",
    "v": "ERR_clear_error",
    "i": "RAND_status",
    "s": """X509_get_default_cert_file_env X509_get_default_cert_file X509_get_default_cert_dir_env
        X509_get_default_cert_dir""",
    "si": "OpenSSL_version OBJ_nid2sn OBJ_nid2ln",
    "sl": "ERR_reason_error_string X509_verify_cert_error_string",
    "sP": "SSL_get_version SSL_CIPHER_get_name SSL_CIPHER_get_version",
    "sPPi": "SSL_CIPHER_description",
    "Pi": "OBJ_nid2obj",
    "PP": """SSL_CTX_new SSL_new BIO_new SSL_CTX_get0_param SSL_get0_param SSL_CTX_get_cert_store SSL_CTX_get_ciphers
        X509_STORE_get0_objects X509_OBJECT_get0_X509 SSL_get1_peer_certificate
        SSL_get_current_cipher SSL_get_ciphers SSL_get1_session SSL_get_peer_cert_chain
        SSL_get0_verified_chain X509_get_subject_name X509_get_issuer_name X509_get_serialNumber X509_get0_notBefore
        X509_get0_notAfter X509_NAME_ENTRY_get_object X509_NAME_ENTRY_get_data ASN1_STRING_get0_data a2i_IPADDRESS
        SSL_get_SSL_CTX SSL_SESSION_dup SSL_get_current_compression""",
    "PPi": "OPENSSL_sk_value X509_NAME_get_entry OBJ_txt2obj SSL_get_servername",
    "PPP": "SSL_set_SSL_CTX GENERAL_NAME_get0_value d2i_X509_bio SSL_SESSION_get_id",
    "PPiPP": "X509_get_ext_d2i",
    "PPPPP": "PEM_read_bio_X509 PEM_read_bio_DHparams",
    "iP": """OPENSSL_sk_num SSL_CTX_get_verify_mode SSL_get_verify_mode SSL_CTX_get_security_level BIO_up_ref
        SSL_CTX_check_private_key SSL_CTX_set_default_verify_paths X509_OBJECT_get_type X509_check_ca SSL_pending
        SSL_is_init_finished SSL_session_reused SSL_get_shutdown SSL_verify_client_post_handshake X509_up_ref
        X509_NAME_entry_count X509_NAME_ENTRY_set ASN1_STRING_length OBJ_obj2nid OBJ_sn2nid SSL_SESSION_has_ticket
        SSL_CIPHER_get_id SSL_CIPHER_is_aead SSL_CIPHER_get_cipher_nid SSL_CIPHER_get_digest_nid
        SSL_CIPHER_get_kx_nid SSL_CIPHER_get_auth_nid COMP_get_type""",
    "lP": """SSL_CTX_get_options X509_VERIFY_PARAM_get_flags SSL_CTX_get_num_tickets SSL_get_verify_result
        X509_get_version BIO_ctrl_pending SSL_SESSION_get_time SSL_SESSION_get_timeout
        SSL_SESSION_get_ticket_lifetime_hint""",
    "vP": "SSL_set_connect_state SSL_set_accept_state",
    "iPi": "SSL_get_error SSL_set_fd RAND_bytes",
    "vPi": """BIO_set_flags BIO_clear_flags X509_VERIFY_PARAM_set_hostflags SSL_set_post_handshake_auth
        SSL_set_read_ahead""",
    "iPl": """SSL_CTX_set_options SSL_CTX_clear_options X509_VERIFY_PARAM_set_flags X509_VERIFY_PARAM_clear_flags
        SSL_CTX_set_num_tickets""",
    "iPP": """SSL_CTX_set_cipher_list X509_STORE_add_cert SSL_CIPHER_get_bits SSL_set_session ASN1_STRING_to_UTF8
        ASN1_TIME_print i2a_ASN1_INTEGER i2d_X509_bio PEM_write_bio_X509 GENERAL_NAME_print""",
    "vPP": "SSL_CTX_set_default_passwd_cb SSL_CTX_set_keylog_callback SSL_CTX_set_msg_callback SSL_set_msg_callback",
    "vPiP": "SSL_CTX_set_verify SSL_set_verify",
    "vPid": "RAND_add",
    "lPiP": "SSL_CTX_callback_ctrl",
    "iPPi": "BIO_read BIO_write SSL_CTX_set_alpn_protos SSL_CTX_set_session_id_context CRYPTO_free",
    "iPPl": "X509_VERIFY_PARAM_set1_host X509_VERIFY_PARAM_set1_ip SSL_get_finished SSL_get_peer_finished",
    "vPPP": "SSL_set_bio SSL_CTX_set_alpn_select_cb SSL_get0_alpn_selected",
    "lPilP": "SSL_CTX_ctrl SSL_ctrl BIO_ctrl",
    "iPiPi": "OBJ_obj2txt",
    "iPPil": "X509_NAME_print_ex",
    "!iP": "SSL_do_handshake SSL_shutdown",
    "!iPP": "SSL_CTX_use_certificate_chain_file",
    "!iPPi": "SSL_read SSL_write SSL_CTX_use_PrivateKey_file",
    "!iPPP": "SSL_CTX_load_verify_locations",
})

(SSL_ERROR_SSL, SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE, SSL_ERROR_WANT_X509_LOOKUP, SSL_ERROR_SYSCALL,
 SSL_ERROR_ZERO_RETURN, SSL_ERROR_WANT_CONNECT, SSL_ERROR_EOF, _, SSL_ERROR_INVALID_ERROR_CODE) = range(1, 11)
LARGEST_INT = (1 << 31) - 1
_SYSTEM_ERROR = 1 << 31
_LIBRARIES = {3: "BN", 4: "RSA", 5: "DH", 6: "EVP", 8: "OBJ", 9: "PEM", 10: "DSA", 11: "X509", 13: "ASN1", 14: "CONF",
              15: "CRYPTO", 16: "EC", 20: "SSL", 32: "BIO", 34: "X509V3", 35: "PKCS12", 36: "RAND"}
_FIRST_COMMON_REASON = 1 << 18
_BIO_INFO = 3


class SSLError(OSError):
    __module__ = "ssl"
    library: str | None
    reason: str | None

    def __str__(self) -> str:
        return self.strerror if isinstance(self.strerror, str) else str(self.args)


class SSLCertVerificationError(SSLError, ValueError):
    __module__ = "ssl"
    verify_code: int
    verify_message: str


class SSLZeroReturnError(SSLError):
    __module__ = "ssl"


class SSLWantReadError(SSLError):
    __module__ = "ssl"


class SSLWantWriteError(SSLError):
    __module__ = "ssl"


class SSLSyscallError(SSLError):
    __module__ = "ssl"


class SSLEOFError(SSLError):
    __module__ = "ssl"


def last_reason() -> str | None:
    """The name of the latest error's reason, which OpenSSL gives only as its description."""
    code = lib.ERR_peek_last_error()
    is_named = code and not code & (_SYSTEM_ERROR | 3 * _FIRST_COMMON_REASON)
    text: str | None = lib.ERR_reason_error_string(code) if is_named else None
    return text and text.replace("ssl/tls", "sslv3").upper().replace(" ", "_")


def failure(message: str | None = None, number: int | None = None, kind: type[SSLError] = SSLError) -> SSLError:
    """An exception for the latest error in this thread's queue, which it empties."""
    code, reason = lib.ERR_peek_last_error(), last_reason()
    library = _LIBRARIES.get(code >> 23 & 0xff) if not code & _SYSTEM_ERROR else None
    message = message or (code and lib.ERR_reason_error_string(code)) or "unknown error"
    lib.ERR_clear_error()
    if library:
        message = f"[{library}: {reason}] {message}" if reason else f"[{library}] {message}"
    error = kind(code & 0x7fffff if number is None else number, message)
    error.library, error.reason = library, reason
    return error


def check(status: int) -> int:
    if status <= 0:
        raise failure()
    return status


def stack(address: int | Handle) -> list[int]:
    return [lib.OPENSSL_sk_value(address, i) for i in range(lib.OPENSSL_sk_num(address))]


def new_bio() -> Handle:
    return lib.own(check(lib.BIO_new(lib.BIO_s_mem())), "BIO_free")


def bio_over(data: bytes) -> Handle:
    bio = new_bio()
    lib.BIO_ctrl(bio, 130, 0, None)  # BIO_set_mem_eof_return: running out is the end.
    lib.BIO_write(bio, data, len(data))
    return bio


def printed(function: object, *arguments: object) -> bytes:
    """What a function writes to the BIO that is its first argument."""
    bio, place = new_bio(), bytearray(8)
    assert callable(function)
    if function(bio, *arguments) < 0:
        raise failure()
    size = lib.BIO_ctrl(bio, _BIO_INFO, 0, place)
    return read(load(place, "P"), size)
