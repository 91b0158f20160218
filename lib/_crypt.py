"""What the `crypt` module is built on: the system's password hashes."""

from _native_library import Library as _Library, text_argument as _text

_lib = _Library("_crypt", "libcrypt.so.1", {"sPP": "crypt"})


def crypt(word: str, salt: str, /) -> str | None:
    hashed: str | None = _lib.crypt(_text("crypt", word, "argument 1"), _text("crypt", salt, "argument 2"))
    return hashed
