"""Listings of the code that a function runs."""

import sys
from types import CodeType
from typing import TextIO

from _imugi import register_code

_HOLDERS = ("__func__", "__code__", "gi_code", "cr_code", "ag_code")


def _code_of(subject: object) -> CodeType:
    if isinstance(subject, str):
        code: CodeType = compile(subject, "<dis>", "exec")
        return code
    for attribute in _HOLDERS:
        subject = getattr(subject, attribute, subject)
    if not isinstance(subject, CodeType):
        raise TypeError(f"{type(subject).__name__!r} object has no Python code to show")
    return subject


def dis(subject: object, *, file: TextIO | None = None, specialised: bool = False, plain: bool = False) -> None:
    """Print the register code of a function, method, generator, code object or source string.

    With `specialised`, each instruction shows the form that its inline cache has chosen so far.
    With `plain`, the code is the one that runs under a trace or profile function.
    """
    (file or sys.stdout).write(register_code(_code_of(subject), plain=plain, specialised=specialised))
