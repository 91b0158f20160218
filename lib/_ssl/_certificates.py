"""Certificates and object identifiers, as Python values."""

from __future__ import annotations

import os
from _libffi import Handle, load, read
from _native_library import field, int_argument

from ._openssl import SSLError, bio_over, failure, lib, printed, stack

ENCODING_PEM, ENCODING_DER = 1, 2
_ALTERNATIVE_NAMES, _DISTRIBUTION_POINTS, _AUTHORITY_ACCESS, _OCSP, _ISSUERS = 85, 103, 177, 178, 179  # NIDs.
_TEXT_NAMES = {1: "email", 2: "DNS", 6: "URI"}
_DIRECTORY_NAME, _IP_ADDRESS, _REGISTERED_ID = 4, 7, 8
_RFC_2253 = 0x1110317


def _object_text(identifier: int | Handle, numeric: bool = False) -> str:
    text = bytearray(lib.OBJ_obj2txt(None, 0, identifier, numeric) + 1)
    lib.OBJ_obj2txt(text, len(text), identifier, numeric)
    return text[:-1].decode()


def _describe_object(identifier: int | Handle) -> tuple[int, str, str, str | None]:
    nid = lib.OBJ_obj2nid(identifier)
    if not nid:
        raise ValueError("Unknown object")
    return nid, lib.OBJ_nid2sn(nid), lib.OBJ_nid2ln(nid), _object_text(identifier, True) or None


def txt2obj(txt: str, name: bool = False) -> tuple[int, str, str, str | None]:
    if not isinstance(txt, str):
        raise TypeError(f"txt2obj() argument 'txt' must be str, not {type(txt).__name__}")
    identifier = lib.own(lib.OBJ_txt2obj(txt, not name), "ASN1_OBJECT_free")
    lib.ERR_clear_error()
    if not identifier:
        raise ValueError(f"unknown object '{txt}'")
    return _describe_object(identifier)


def nid2obj(nid: int, /) -> tuple[int, str, str, str | None]:
    if (nid := int_argument(nid)) < 0:
        raise ValueError("NID must be positive.")
    identifier = lib.OBJ_nid2obj(nid)
    lib.ERR_clear_error()
    if not identifier:
        raise ValueError(f"unknown NID {nid}")
    return _describe_object(identifier)


def string_bytes(string: int | Handle) -> bytes:
    return read(lib.ASN1_STRING_get0_data(string), lib.ASN1_STRING_length(string))


def _decode_name(name: int) -> tuple[object, ...]:
    parts: dict[int, list[tuple[str, str]]] = {}
    for position in range(lib.X509_NAME_entry_count(name)):
        entry, place = lib.X509_NAME_get_entry(name, position), bytearray(8)
        size = lib.ASN1_STRING_to_UTF8(place, lib.X509_NAME_ENTRY_get_data(entry))
        if size < 0:
            raise failure()
        value = read(load(place, "P"), size)
        lib.CRYPTO_free(load(place, "P"), None, 0)
        parts.setdefault(lib.X509_NAME_ENTRY_set(entry), []).append(
            (_object_text(lib.X509_NAME_ENTRY_get_object(entry)), value.decode()))
    return tuple(map(tuple, parts.values()))


def _decode_general_name(name: int) -> tuple[str, object]:
    place = bytearray(4)
    value = lib.GENERAL_NAME_get0_value(name, place)
    kind = load(place, "i")
    if kind in _TEXT_NAMES:
        return _TEXT_NAMES[kind], string_bytes(value).decode()
    if kind == _DIRECTORY_NAME:
        return "DirName", _decode_name(value)
    if kind == _REGISTERED_ID:
        return "Registered ID", _object_text(value)
    if kind == _IP_ADDRESS:
        packed = string_bytes(value)
        groups = ":".join(f"{int.from_bytes(packed[i:i + 2]):X}" for i in range(0, len(packed), 2))
        return "IP Address", {4: ".".join(map(str, packed)), 16: groups}.get(len(packed), "<invalid>")
    label, _, text = printed(lib.GENERAL_NAME_print, name).decode().partition(":")
    return label, text


def _uris(names: list[int]) -> tuple[object, ...]:
    return tuple(text for kind, text in map(_decode_general_name, names) if kind == "URI")


def decode_certificate(certificate: int | Handle) -> dict[str, object]:
    def extension(nid: int, dispose: str) -> Handle:
        return lib.own(lib.X509_get_ext_d2i(certificate, nid, None, None), dispose)

    names = extension(_ALTERNATIVE_NAMES, "GENERAL_NAMES_free")
    access = extension(_AUTHORITY_ACCESS, "AUTHORITY_INFO_ACCESS_free")
    points = extension(_DISTRIBUTION_POINTS, "CRL_DIST_POINTS_free")

    def locations(nid: int) -> tuple[object, ...]:  # An ACCESS_DESCRIPTION is a method and a location.
        return _uris([field(entry, 8) for entry in stack(access) if lib.OBJ_obj2nid(field(entry, 0)) == nid])

    # A DIST_POINT starts with its name, which is a kind (zero for full names) and a stack.
    point_names = [name for point in stack(points) if field(point, 0) and field(field(point, 0), 0, "i") == 0
                   for name in stack(field(field(point, 0), 8))]
    optional = {"subjectAltName": tuple(map(_decode_general_name, stack(names))), "OCSP": locations(_OCSP),
                "caIssuers": locations(_ISSUERS), "crlDistributionPoints": _uris(point_names)}
    return {
        "subject": _decode_name(lib.X509_get_subject_name(certificate)),
        "issuer": _decode_name(lib.X509_get_issuer_name(certificate)),
        "version": lib.X509_get_version(certificate) + 1,
        "serialNumber": printed(lib.i2a_ASN1_INTEGER, lib.X509_get_serialNumber(certificate)).decode(),
        "notBefore": printed(lib.ASN1_TIME_print, lib.X509_get0_notBefore(certificate)).decode(),
        "notAfter": printed(lib.ASN1_TIME_print, lib.X509_get0_notAfter(certificate)).decode(),
        **{key: value for key, value in optional.items() if value},
    }


def encode_certificate(certificate: int | Handle) -> bytes:
    return printed(lib.i2d_X509_bio, certificate)


def _test_decode_cert(path: str | bytes, /) -> dict[str, object]:
    with open(os.fspath(path), "rb") as file:
        certificate = lib.own(lib.PEM_read_bio_X509(bio_over(file.read()), None, None, None), "X509_free")
    if not certificate:
        lib.ERR_clear_error()
        raise SSLError("Error decoding PEM-encoded file")
    return decode_certificate(certificate)


class Certificate:
    __slots__ = ("_handle",)
    _handle: Handle

    def __new__(cls) -> Certificate:
        raise TypeError("cannot create '_ssl.Certificate' instances")

    def public_bytes(self, format: int = ENCODING_PEM) -> str | bytes:
        if format not in (ENCODING_PEM, ENCODING_DER):
            raise ValueError("Unsupported format")
        if format == ENCODING_DER:
            return encode_certificate(self._handle)
        return printed(lib.PEM_write_bio_X509, self._handle).decode()

    def get_info(self) -> dict[str, object]:
        return decode_certificate(self._handle)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Certificate):
            return NotImplemented
        return self.public_bytes() == other.public_bytes()

    def __hash__(self) -> int:
        return hash(self.public_bytes())

    def __repr__(self) -> str:
        subject = printed(lib.X509_NAME_print_ex, lib.X509_get_subject_name(self._handle), 0, _RFC_2253).decode()
        return f"<_ssl.Certificate {subject!r}>"


def share_certificate(address: int) -> Certificate:
    certificate = object.__new__(Certificate)
    lib.X509_up_ref(address)
    certificate._handle = lib.own(address, "X509_free")
    return certificate
