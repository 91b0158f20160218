"""The constants of a source text and where they are written. Whether an expression folds is asked of the compiler."""

import ast
import importlib.util
import opcode
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import _imugi

NOT_CONSTANT = object()

_FOLDABLE = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple, ast.Subscript, ast.operator, ast.unaryop, ast.Load)
_ONLY_A_CONSTANT = bytes(opcode.opmap[name] for name in ("RESUME", "LOAD_CONST", "RETURN_VALUE"))
_MOST_EARLIER_STATEMENTS = 50


class Position(NamedTuple):
    """Where a constant is written. Lines and columns count from 1, and columns are characters."""

    filename: str
    line: int
    column: int
    text: str  # The expression.
    folded: bool  # The compiler worked it out, as from `2 ** 10`.

    def __str__(self) -> str:
        return f"{self.filename}:{self.line}:{self.column}"


class Source:
    """Text with plain newlines, addressed as the compiler does it: by line, and by UTF-8 bytes within a line."""

    def __init__(self, text: str) -> None:
        self._lines = text.encode(errors="replace").split(b"\n")

    def line(self, number: int) -> str:
        return self._bytes(number).decode().strip()

    def column(self, line: int, offset: int) -> int:
        return len(self._bytes(line)[:offset].decode(errors="ignore")) + 1

    def between(self, line: int, offset: int, end_line: int, end_offset: int) -> str:
        """The text of a range, joined into one line."""
        parts = [self._bytes(number) for number in range(line, end_line + 1)] or [b""]
        parts[-1] = parts[-1][:end_offset]
        parts[0] = parts[0][offset:]
        return " ".join(part.decode(errors="ignore").strip() for part in parts)

    def text_of(self, node: ast.expr) -> str:
        return self.between(node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)

    def _bytes(self, line: int) -> bytes:
        return self._lines[line - 1] if 0 < line <= len(self._lines) else b""


def decode(source: str | bytes) -> str:
    if isinstance(source, bytes):
        return importlib.util.decode_source(source)
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str, filename: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text, filename)


def constant_value(node: ast.AST) -> object:
    """What the compiler makes of an expression, or NOT_CONSTANT if it leaves the work for run time."""
    if isinstance(node, ast.Constant):
        return node.value
    if not isinstance(node, ast.expr) or not all(isinstance(part, _FOLDABLE) for part in ast.walk(node)):
        return NOT_CONSTANT
    with warnings.catch_warnings(action="ignore"):
        code = compile(ast.Expression(node), "<constant>", "eval", dont_inherit=True)
    return code.co_consts[code.co_code[3]] if code.co_code[::2] == _ONLY_A_CONSTANT else NOT_CONSTANT


def is_computed(node: ast.AST) -> bool:
    """Whether a constant expression is more than a literal, a signed number or a tuple of those."""
    return any(isinstance(part, (ast.BinOp, ast.Subscript, ast.Invert, ast.Not)) for part in ast.walk(node))


def is_same_constant(first: Any, second: Any) -> bool:
    """Whether a compilation would store the two as one. It keeps 1 from 1.0, and 0.0 from -0.0."""
    if type(first) is not type(second):
        return False
    if type(first) is tuple:
        return len(first) == len(second) and all(map(is_same_constant, first, second))
    return repr(first) == repr(second) if type(first) in (float, complex) else bool(first == second)


def _constants_in(tree: ast.AST) -> Iterator[tuple[ast.expr, object]]:
    pending = [tree]
    while pending:
        node = pending.pop()
        value = constant_value(node)
        if isinstance(node, ast.expr) and value is not NOT_CONSTANT:
            yield node, value
        # The operands of a folded expression never become objects, but the items of a tuple do.
        if value is NOT_CONSTANT or type(value) is tuple:
            pending.extend(ast.iter_child_nodes(node))


class Compilation:
    """One run of the compiler: a file, a statement at the prompt, or the text given to exec() or eval()."""

    def __init__(self, filename: str, source: str | bytes) -> None:
        self.filename = filename
        try:
            if not source and os.path.isfile(filename):
                with open(filename, "rb") as file:
                    source = file.read()
            text = decode(source)
            self._constants = list(_constants_in(parse(text, filename)))
        except (OSError, SyntaxError, ValueError, RecursionError):  # The file has changed, or was never the source.
            text, self._constants = "", []
        self.source = Source(text)

    def positions_of(self, value: object) -> list[Position]:
        return sorted(Position(self.filename, node.lineno, self.source.column(node.lineno, node.col_offset),
                               self.source.text_of(node), is_computed(node))
                      for node, constant in self._constants if is_same_constant(constant, value))


class Compilations:
    """The runtime's log of compilations, each parsed at most once. It holds constants, so it must not be kept."""

    def __init__(self) -> None:
        self._parsed: dict[tuple[str, str | bytes], Compilation] = {}

    def find(self, number: int) -> Compilation | None:
        record = _imugi.compilation(number)
        return self._parse(*record[1:]) if record else None

    def latest_of(self, filename: str) -> Iterator[Compilation]:
        """A file's compilation or, for a name such as <stdin>, the recent ones, newest first."""
        number = sys.maxsize
        if not filename.startswith("<"):
            record = _imugi.compilation(number, filename)
            yield self._parse(filename, record[2] if record else "")
            return
        for _ in range(_MOST_EARLIER_STATEMENTS):
            if not (record := _imugi.compilation(number, filename)):
                return
            number = record[0]
            yield self._parse(*record[1:])

    def _parse(self, filename: str, source: str | bytes) -> Compilation:
        if (filename, source) not in self._parsed:
            self._parsed[filename, source] = Compilation(filename, source)
        return self._parsed[filename, source]
