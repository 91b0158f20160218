"""Short descriptions of values that run none of the program's code, and so are safe on any object."""

import re
from types import FunctionType
from typing import Any

from ._table import clip, width

_CELLS = 48
_LONGEST_INT_BITS = 2048  # Below any limit on converting an int to text.
_type_attribute = vars(type)


def type_name(kind: type) -> str:
    name: str = _type_attribute["__qualname__"].__get__(kind)
    try:
        module = _type_attribute["__module__"].__get__(kind)
    except AttributeError:
        return name
    return f"{module}.{name}" if type(module) is str and module not in ("builtins", "__main__") else name


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if abs(count) == 1 else plural or noun + 's'}"


def wrap(text: str, cells: int) -> list[str]:
    """Break prose into lines, but not inside `source code`."""
    lines: list[str] = []
    for word in re.findall(r"(?:`[^`]*`|[^ ])+", text):
        if lines and width(lines[-1]) + 1 + width(word) <= cells:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


def brief(value: object) -> str:
    return clip(_describe(value, depth=3), _CELLS)


def _describe(value: Any, depth: int) -> str:
    kind = type(value)
    if kind is int and value.bit_length() > _LONGEST_INT_BITS:
        return f"<int of {value.bit_length():,} bits>"
    if kind is str or kind is bytes:
        return repr(value[:_CELLS])
    if kind is int or kind is float or kind is complex or kind is bool or value is None or value is NotImplemented:
        return repr(value)
    if value is ...:
        return "..."
    if kind is tuple or kind is list:
        items = ", ".join(_describe(item, depth - 1) for item in value[:_CELLS // 3]) if depth or not value else "..."
        return f"[{items}]" if kind is list else f"({items},)" if len(value) == 1 else f"({items})"
    if issubclass(kind, type):
        return f"<class {type_name(value)}>"
    if kind is FunctionType:
        return f"<function {value.__qualname__}>"
    return f"<{type_name(kind)} object>"
