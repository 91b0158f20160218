"""layout(): an object's memory, read from the object itself and drawn."""

import builtins
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import _imugi

from ._table import clip, pad, printable, width
from ._values import brief, counted, type_name

_MOST_ITEMS = 8
PERMANENT_REFCOUNT = 900_000_000  # The counts of cached objects start just under a billion.


class Field(NamedTuple):
    offset: int
    size: int
    name: str
    text: str


@dataclass(frozen=True, repr=False)
class Layout:
    """One object at one moment. What does not apply to its type is None. It does not keep the object alive."""

    address: int
    refcount: int
    type: builtins.type
    bytes: int  # In use, with the collector's links and any separate storage.
    allocated: int  # What the heap set aside for those.
    size: int | None  # A length; for an int, the number of digits, with the int's sign.
    digits: tuple[int, ...] | None  # In base 2**30, lowest first.
    width: int | None  # Bytes for each character.
    hash: int | None  # -1 until something has asked for it.
    interned: bool | None
    capacity: int | None  # The items or attributes that fit before it must grow.
    fields: tuple[Field, ...]
    storage: tuple[Field, ...]  # The separate block of a list or a dict.
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        title = f"{type_name(self.type)} at {self.address:#x}: {counted(self.bytes, 'byte')}"
        lines = [f"{title} ({self.allocated:,} allocated)", *_draw(self.fields)]
        if self.storage:
            lines += [f"{'items' if issubclass(self.type, list) else 'table'} points to:", *_draw(self.storage)]
        return "\n".join([*lines, *self.notes])


def layout(x: object, /) -> Layout:
    """Read an object's fields. The count of references leaves out those of this call."""
    address, refcount, size, allocated, digits, rows, storage = _imugi.memory(x, _MOST_ITEMS)
    numbers = {name: value for _, _, name, kind, value in reversed(rows) if kind == "value"}
    return Layout(address, refcount, type(x), size, allocated, numbers.get("size"), digits, numbers.get("width"),
                  numbers.get("hash"), numbers.get("interned"), numbers.get("capacity"), _fields(rows),
                  _fields(storage), tuple(_notes(x, numbers, digits)))


def _fields(rows: list[tuple[int, int, str, str, Any]]) -> tuple[Field, ...]:
    return tuple(sorted(Field(offset, size, clip(printable(name), 32), _text(name, kind, value))
                        for offset, size, name, kind, value in rows))


def _text(name: str, kind: str, value: Any) -> str:
    match kind:
        case "value":
            return "-1 (not computed yet)" if (name, value) == ("hash", -1) else repr(value)
        case "reference":
            return f"-> {brief(value)}"
        case "address":
            return f"-> {value:#x}"
        case "text":
            return f"{brief(value)} and a zero"
        case "more":
            return f"{value:,} more"
        case "spare":
            return f"room for {value:,} more"
        case "slots":
            return counted(value, "slot")
        case "opaque":
            return ""
    return kind


def _notes(x: object, numbers: dict[str, Any], digits: tuple[int, ...] | None) -> list[str]:
    notes = []
    if digits:
        terms = [f"{digit} * 2**{30 * place}" for place, digit in enumerate(digits[:_MOST_ITEMS])]
        if len(digits) > _MOST_ITEMS:
            terms[-1] = f"... + {digits[-1]} * 2**{30 * (len(digits) - 1)}"
        total = " + ".join(terms)
        notes.append(f"{brief(int.__int__(x))} = {total if numbers['size'] > 0 else f'-({total})'}")  # type: ignore
    elif "value" in numbers:
        bits = int.from_bytes(struct.pack(">d", numbers["value"]))
        notes.append(f"sign {bits >> 63}, exponent {bits >> 52 & 0x7ff:#05x}, fraction {bits & 2**52 - 1:#015x}: "
                     f"{numbers['value'].hex()}")
    if numbers["refcount"] > PERMANENT_REFCOUNT:
        notes.append("The runtime made this object when it started, with a count so high that it never dies.")
    return notes


def _draw(fields: tuple[Field, ...]) -> list[str]:
    margin = max(len(str(field.offset)) for field in fields) + 1
    names = max(width(field.name) for field in fields)
    texts = max(width(field.text) for field in fields)
    rule = f"{'':{margin}} +-{'-' * names}-+-{'-' * texts}-+"
    rows = [f"{field.offset:>{margin}} | {pad(field.name, names)} | {pad(field.text, texts)} | "
            f"{counted(field.size, 'byte')}" for field in fields]
    return [rule, *rows, rule]
