"""Turns a recording into one self-contained page. The files in `page/` draw it."""

import io
import json
import keyword
import marshal
import os
import tokenize
from collections.abc import Sequence
from types import CodeType
from typing import Any

from ._listing import Row, make_listing

_ASSETS = os.path.join(os.path.dirname(__file__), "page")
_SCRIPTS = ("timeline.js", "elements.js", "diagram.js", "machines.js", "main.js")
_TOKEN_CLASSES = {tokenize.STRING: "string", tokenize.NUMBER: "number", tokenize.COMMENT: "comment"}
_LONGEST_OPERAND = 80


def _asset(name: str) -> str:
    with open(os.path.join(_ASSETS, name), encoding="utf-8") as file:
        return file.read()


def _colours(source: str) -> list[list[tuple[int, int, str]]]:
    """For each line, the start, end and class of what is to be coloured."""
    lines = source.split("\n")
    spans: list[list[tuple[int, int, str]]] = [[] for _ in lines]
    try:
        for kind, text, (first, start), (last, end), _ in tokenize.generate_tokens(io.StringIO(source).readline):
            if name := "keyword" if kind == tokenize.NAME and keyword.iskeyword(text) else _TOKEN_CLASSES.get(kind):
                for line in range(first, last + 1):
                    span = (start if line == first else 0, end if line == last else len(lines[line - 1]), name)
                    spans[line - 1].append(span)
    except (tokenize.TokenError, SyntaxError):
        pass  # The module refuses a few files that the compiler accepts; the rest of those stays uncoloured.
    return spans


def _position(row: Row, lines: list[str]) -> tuple[int, int, int]:
    """The instruction's line, and its columns in characters if it lies on that line alone."""
    place = row.stack.positions
    if place is None or place.lineno is None or not 0 < place.lineno <= len(lines):
        return 0, 0, 0
    if place.end_lineno != place.lineno or place.col_offset is None:
        return place.lineno, 0, 0
    encoded = lines[place.lineno - 1].encode()
    start, end = (len(encoded[:offset].decode(errors="ignore")) for offset in (place.col_offset, place.end_col_offset))
    return place.lineno, start, end


def _is_joined(row: Row) -> bool:
    """Whether the previous register instruction does this one's work too. Unjoined, these always have their own."""
    return not row.registers and row.stack.opname.startswith(("STORE_FAST", "POP_JUMP_"))


def _describe_code(code: CodeType, lines: list[str]) -> dict[str, Any]:
    listing = make_listing(code)
    rows = []
    held: list[int] = []
    for row in reversed(listing.rows):
        # A row without register instructions changes no temporary, so the next that has some speaks for it.
        held = row.registers[0].temporaries if row.registers else held
        registers = [(label, name, operands[:_LONGEST_OPERAND], yields_gil)
                     for label, name, operands, yields_gil, _ in row.registers]
        line, start, end = _position(row, lines)
        rows.append({"offset": row.stack.offset, "name": row.stack.opname, "operand": row.operand[:_LONGEST_OPERAND],
                     "line": line, "start": start, "end": end, "registers": registers, "joined": _is_joined(row),
                     "held": held})
    return {"name": code.co_qualname, "variables": listing.variables, "temporaries": listing.temporaries,
            "rows": rows[::-1]}


def make_page(name: str, source: str, codes: list[bytes], pictures: Sequence[object], steps: Sequence[object], *,
              as_prompt: bool, ending: str, is_clean: bool) -> str:
    lines = source.removesuffix("\n").split("\n")
    trace = {"name": name, "prompt": as_prompt, "ending": ending, "clean": is_clean, "lines": lines,
             "colours": _colours(source), "codes": [_describe_code(marshal.loads(code), lines) for code in codes],
             "pictures": pictures, "steps": steps}
    # The program's text enters the page only here, as ASCII with no "<" that could end the element.
    data = json.dumps(trace, separators=(",", ":")).replace("<", "\\u003c")
    parts = {"style": _asset("style.css"), "data": data, "script": "\n".join(map(_asset, _SCRIPTS))}
    return _asset("page.html").format_map(parts)
