"""One code object on both machines: each stack instruction, with the register instructions that it became."""

import dis
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from _imugi import register_code
from _imugi_registers import register_map

_LABEL = re.compile(r"L\d+:")


class RegisterInstruction(NamedTuple):
    label: str
    name: str
    operands: str
    yields_gil: bool
    temporaries: list[int]  # Those that hold a value as it starts.


class Row(NamedTuple):
    stack: dis.Instruction
    operand: str
    registers: list[RegisterInstruction]


class Listing(NamedTuple):
    rows: list[Row]
    variables: tuple[str, ...]
    temporaries: list[int]  # Those that the register code uses.
    constants: int  # How many have registers of their own.

    def register_instructions(self) -> list[RegisterInstruction]:
        return [instruction for row in self.rows for instruction in row.registers]


def _operand(instruction: dis.Instruction) -> str:
    if isinstance(instruction.argval, CodeType):
        return f"<code {instruction.argval.co_name}>"
    return instruction.argrepr or ("" if instruction.arg is None else str(instruction.arg))


def _split_text(text: str, names: list[str]) -> Iterator[tuple[str, str]]:
    """The label and the operands of each instruction. The later lines of a constant's `repr` are left out."""
    lines = iter(text.split("\n"))
    for name in names:
        label = ""
        for line in lines:
            first, _, operands = line.partition(" ")
            if first == name:
                yield label, operands.lstrip()
                break
            if _LABEL.fullmatch(line):
                label = line


def make_listing(code: CodeType, *, specialised: bool = False, plain: bool = False) -> Listing:
    facts, variables, constants = register_map(code, plain=plain, specialised=specialised)
    digit_limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)  # A hexadecimal literal can be longer.
    try:
        text = register_code(code, plain=plain)
        stack_code = list(dis.get_instructions(code))
    finally:
        sys.set_int_max_str_digits(digit_limit)

    by_offset: defaultdict[int, list[RegisterInstruction]] = defaultdict(list)
    texts = _split_text(text, [name for name, *_ in register_map(code, plain=plain)[0]])
    for (name, offset, yields_gil, temporaries), (label, operands) in zip(facts, texts, strict=True):
        by_offset[offset].append(RegisterInstruction(label, name, operands, yields_gil, temporaries))
    rows = [Row(instruction, _operand(instruction), by_offset[instruction.offset]) for instruction in stack_code]
    return Listing(rows, variables, sorted({index for *_, used in facts for index in used}), constants)
