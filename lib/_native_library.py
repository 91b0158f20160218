"""C libraries as seen from Imugi's own Python modules. Each function is looked up when it is first used."""

from __future__ import annotations

import _libffi
import os
from _functools import partial  # type: ignore[import]
from _operator import index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_ERRNO = "native errno"


class Library:
    """`prototypes` maps a signature to the names of the functions that have it.

    A signature is the result's type and then the arguments', in _libffi's letters. After a leading `!` the call
    releases the GIL, and leaves its errno for last_errno(). One with structures is a tuple of types. A soname of None
    is the C library.
    """

    def __init__(self, module: str, soname: str | None, prototypes: dict[Any, str]) -> None:
        try:
            self._handle = _libffi.dlopen(soname)
        except OSError as error:
            raise ImportError(f"the {module} module needs {soname}: {error}", name=module) from None
        self._signatures = {name: signature for signature, names in prototypes.items() for name in names.split()}

    def address(self, name: str) -> int:
        return _libffi.dlsym(self._handle, name)

    def own(self, address: int, dispose: str) -> _libffi.Handle:
        """Have the named function free an address once nothing refers to the result."""
        return _libffi.Handle(address, self.address(dispose))

    def __getattr__(self, name: str) -> Any:
        if name not in self._signatures:
            raise AttributeError(name)
        types = self._signatures[name]
        blocks = types[0] == "!"
        signature = _libffi.Signature(types[blocks:], blocks, _ERRNO if blocks else None)
        function = vars(self)[name] = partial(signature.call, self.address(name))
        return function


def last_errno() -> int:
    """The errno that this thread's latest blocking call left, which is then cleared for the next."""
    return int(_libffi.thread_locals().pop(_ERRNO, 0))


def callback(types: str) -> Callable[[Callable[..., object]], _libffi.Callback]:
    return lambda function: _libffi.Callback(_libffi.Signature(types, False), function)


def field(address: int, offset: int, code: str = "P") -> Any:
    """A member of a C structure."""
    return _libffi.load(address + offset, code)


def text_argument(function: str, value: object, which: str = "argument") -> str:
    """A str that C can take whole. _libffi would accept a number too, as an address."""
    if not isinstance(value, str):
        raise TypeError(f"{function}() {which} must be str, not {'None' if value is None else type(value).__name__}")
    if "\0" in value:
        raise ValueError("embedded null character")
    return value


def path_argument(value: Any) -> bytes:
    path = plain_bytes(os.fsencode(value))
    if b"\0" in path:
        raise ValueError("embedded null byte")
    return path


def plain_bytes(value: Any) -> bytes:
    """The contents of a str or a buffer, as an object whose len() C can trust. A subclass's could be anything."""
    if type(value) is bytes:
        return value
    return str.encode(value) if isinstance(value, str) else memoryview(value).tobytes()


def int_argument(value: Any, bits: int = 32) -> int:
    """A signed integer that C can take whole. _libffi would keep only the low bits."""
    number = index(value)
    if not -1 << bits - 1 <= number < 1 << bits - 1:
        raise OverflowError(f"signed {'short ' * (bits == 16)}integer is "
                            f"{'less than minimum' if number < 0 else 'greater than maximum'}")
    return number


def refuse_pickling(self: object) -> NoReturn:
    """The __reduce__ of an object that C manages. A copy would share its handle, and not the state kept beside that."""
    raise TypeError(f"cannot pickle '{type(self).__name__}' object")
