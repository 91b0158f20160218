from types import CodeType
from typing import Any

# How an object came to be: "small-int", "singleton", "interned", "constant" or "run-time"; and the number of the
# compilation that made it, or 0.
Origin = tuple[str, int]

# How often it happened, and copies of the first two operands with their origins.
AuditOutcome = tuple[int, Any, Origin, Any, Origin]
# The code and its unit, whether that is `is not`, and the outcomes with one object and with two equal ones.
AuditSite = tuple[CodeType, int, bool, AuditOutcome | None, AuditOutcome | None]

# A field's offset, size, name, kind and value. The kinds are "value", "reference", "address", "null", "text" and,
# with a count for the value, "more", "spare", "slots", "deleted" and "opaque".
Row = tuple[int, int, str, str, Any]

# One step of a path: the index of the step before, its kind and key, the type that it reaches, and for a frame's root
# the code, line and globals.
#   From a root:    "local", "cell", "globals", "locals", "frame", "module", "runtime", "native", "itself", "garbage"
#   From an object: "item", "key", "member", "attribute", "namespace", "closure", "contents", "local", "cell", "inside"
Step = tuple[int | None, str, Any, type, tuple[CodeType, int, dict[str, Any]] | None]


def register_code(code: CodeType, /, *, plain: bool = ..., specialised: bool = ...) -> str: ...


def compiled_code(code: CodeType, /, *, machine: bool = ...) -> str: ...


def origin(object: object, /) -> Origin: ...


# A compilation's number, file name and source, which is empty unless it was kept. With `before_in`, it is the latest
# compilation of that file before this number.
def compilation(number: int, before_in: str = ..., /) -> tuple[int, str, str | bytes] | None: ...


def start_audit() -> None: ...


def stop_audit() -> list[AuditSite]: ...


# The address, refcount, bytes in use and allocated, an int's digits, and the rows of the object and of its storage.
def memory(object: object, most: int, /) -> tuple[int, int, int, int, tuple[int, ...] | None, list[Row], list[Row]]: ...


# The count and bytes of each type, and of the duplicate strings.
def census(ignored: type, compare_strings: bool, /) -> tuple[list[tuple[type, int, int]], tuple[int, int] | None]: ...


# The refcount, the steps, and the last step of each reference.
def holders(object: object, /) -> tuple[int, list[Step], list[int]]: ...


# For tests: lets so many allocations through, then refuses some. Gives the refusals that were left of the plan before.
def refuse_allocations(successes: int, refusals: int, /) -> int: ...
