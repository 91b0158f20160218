"""`imugi.dis`: source, stack bytecode and register code side by side."""

import linecache
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Literal, TextIO

import _imugi

from ._listing import Listing, make_listing
from ._table import clip, pad, printable, table
from ._values import counted

_HOLDERS = ("__func__", "__code__", "gi_code", "cr_code", "ag_code")
_GIL_MARK = "*"
_LEGEND = f"{_GIL_MARK} The GIL can change hands here, and in any Python code that an instruction starts."
_SOURCE_CELLS = 44
_OPERAND_CELLS = 32


def _code_of(subject: object) -> CodeType:
    for attribute in _HOLDERS:
        subject = getattr(subject, attribute, subject)
    if not isinstance(subject, CodeType):
        raise TypeError(f"{type(subject).__name__!r} object has no Python code to show")
    return subject


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    waiting = [code]
    while waiting:
        yield (code := waiting.pop())
        waiting += [constant for constant in reversed(code.co_consts) if isinstance(constant, CodeType)]


def _source_cells(listing: Listing, lines: list[str]) -> dict[int, str]:
    """The lines that have instructions, without the indentation that they share."""
    numbers = {row.stack.starts_line or 0 for row in listing.rows}
    shown = {number: printable(lines[number - 1].rstrip()) for number in numbers if 0 < number <= len(lines)}
    margin = min((len(line) - len(line.lstrip()) for line in shown.values() if line), default=0)
    return {number: clip(line[margin:], _SOURCE_CELLS) for number, line in shown.items()}


def _columns(listing: Listing, lines: list[str]) -> str:
    source = _source_cells(listing, lines)
    registers = listing.register_instructions()
    stack_width = max(len(row.stack.opname) for row in listing.rows)
    name_width = max(len(instruction.name) for instruction in registers)
    label_width = max(len(instruction.label) for instruction in registers)
    rows = [["line", "source", "", "stack bytecode", "GIL", "register code"]]
    for stack, operand, lowered in listing.rows:
        left = [str(stack.starts_line or ""), source.get(stack.starts_line or 0, ""), str(stack.offset),
                f"{pad(stack.opname, stack_width)} {clip(printable(operand), _OPERAND_CELLS)}"]
        if not lowered:
            rows.append([*left, "", ""])
        for label, name, operands, yields_gil, _ in lowered:
            start = pad(label, label_width + 1) if label_width else ""
            rows.append([*left, _GIL_MARK if yields_gil else "",
                         f"{start}{pad(name, name_width)} {clip(printable(operands), 2 * _OPERAND_CELLS)}"])
            left = [""] * len(left)
    header, *rows = rows if source else [[line, *rest] for line, _, *rest in rows]
    return table(rows, header=header, align="><><><" if source else ">><><")


def _totals(code: CodeType, listing: Listing) -> str:
    variables, temporaries = len(listing.variables), len(listing.temporaries)
    shared = counted(variables, "variable")
    constants = f", {counted(listing.constants, 'constant')}" if listing.constants else ""
    return table([
        ("stack machine:", counted(len(listing.rows), "instruction") + ",",
         counted(variables + code.co_stacksize, "slot"), f"({shared}, {code.co_stacksize} on the stack)"),
        ("register machine:", counted(len(listing.register_instructions()), "instruction") + ",",
         counted(variables + temporaries + listing.constants, "slot"),
         f"({shared}, {counted(temporaries, 'temporary', 'temporaries')}{constants})"),
    ], align="<>><", gap=" ")


def render(code: CodeType, lines: list[str], *, specialised: bool = True, plain: bool = False) -> str:
    """The text for `code` and all the code inside it. `lines` is its whole source file, or empty."""
    parts = []
    for each in _with_nested(code):
        listing = make_listing(each, specialised=specialised, plain=plain)
        parts += [printable(each.co_qualname), _columns(listing, lines), _totals(each, listing)]
    return "\n\n".join([*parts, _LEGEND]) + "\n"


def render_compiled(code: CodeType, form: str) -> str:
    """What the JIT makes of `code` and all the code inside it, or why it makes nothing."""
    if form not in ("ir", "machine"):
        raise ValueError(f"jit must be 'ir' or 'machine', not {form!r}")
    parts = []
    for each in _with_nested(code):
        try:
            text = _imugi.compiled_code(each, machine=form == "machine").rstrip()
        except ValueError as reason:
            text = f"({reason})"
        parts += [printable(each.co_qualname), "\n".join(map(printable, text.split("\n")))]
    return "\n\n".join(parts) + "\n"


def dis(subject: object, *, file: TextIO | None = None, specialised: bool = True, plain: bool = False,
        jit: Literal["ir", "machine"] | None = None) -> None:
    """Print a function, method, generator, code object or source string as each machine runs it.

    Register instructions show the forms that they have specialised to so far, unless `specialised` is false.
    With `plain`, the register code is the one that runs under a trace or profile function.
    With `jit`, it prints the IR or the machine code instead, for code that has run often enough.
    """
    if isinstance(subject, str):
        code = compile(subject, "<dis>", "exec", dont_inherit=True)
        lines = subject.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    else:
        code = _code_of(subject)
        lines = linecache.getlines(code.co_filename, getattr(subject, "__globals__", None))
    text = render(code, lines, specialised=specialised, plain=plain) if jit is None else render_compiled(code, jit)
    (file or sys.stdout).write(text)
