"""`check`: find, without running anything, `is` against a literal and `x[len(x) - k]`."""

import argparse
import ast
import os
import sys
from collections.abc import Iterator

from ._constants import NOT_CONSTANT, Source, constant_value, decode, is_computed, parse
from ._program import describe_syntax_error
from ._table import clip, printable
from ._values import brief

_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.Tuple, ast.JoinedStr, ast.ListComp, ast.DictComp, ast.SetComp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
# Evaluating one of these twice may give two different sequences.
_EFFECTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a source file, or a folder to search for .py files")


def run(arguments: argparse.Namespace) -> int:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[attr-defined]
    problems: list[str] = []
    has_findings = False
    for path in dict.fromkeys(path for given in arguments.paths for path in _source_files(given, problems)):
        try:
            findings = _check_file(path)
        except OSError as error:
            problems.append(f"cannot read {path}: {error.strerror}")
        except SyntaxError as error:
            problems.append(describe_syntax_error(error, path))
        except (ValueError, LookupError, RecursionError, MemoryError) as error:
            problems.append(f"cannot parse {path}: {str(error) or 'it is nested too deeply'}")
        else:
            has_findings = has_findings or bool(findings)
            for line, column, message in findings:
                print(printable(f"{path}:{line}:{column}: {message}"))
    sys.stdout.flush()
    for problem in problems:
        print(f"imugi check: {printable(problem)}", file=sys.stderr)
    return 2 if problems else 1 if has_findings else 0


def _source_files(path: str, problems: list[str]) -> Iterator[str]:
    def complain(error: OSError) -> None:
        problems.append(f"cannot read {error.filename}: {error.strerror}")

    if not os.path.isdir(path):
        yield path
        return
    for folder, folders, files in os.walk(path, onerror=complain):
        folders[:] = sorted(name for name in folders
                            if name[0] != "." and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg")))
        paths = (os.path.join(folder, name) for name in sorted(files) if name.endswith(".py"))
        yield from filter(os.path.isfile, paths)


def _check_file(path: str) -> list[tuple[int, int, str]]:
    with open(path, "rb") as file:
        text = decode(file.read())
    return _Checker(text, parse(text, path)).findings()


class _Checker:
    def __init__(self, text: str, tree: ast.Module) -> None:
        self._source = Source(text)
        self._tree = tree

    def findings(self) -> list[tuple[int, int, str]]:
        found: list[tuple[ast.expr, str]] = []
        # Each node comes with whether `len` is still the built-in there.
        pending: list[tuple[ast.AST, bool]] = [(self._tree, not _scope_binds_len(self._tree))]
        while pending:
            node, is_real_len = pending.pop()
            if isinstance(node, ast.Compare):
                found += self._identity_tests(node)
            elif isinstance(node, ast.Subscript) and is_real_len:
                found += self._counting_from_end(node)
            elif isinstance(node, _FUNCTIONS):
                is_real_len = is_real_len and not _scope_binds_len(node)
            pending += [(child, is_real_len) for child in ast.iter_child_nodes(node)]
        return sorted((node.lineno, self._source.column(node.lineno, node.col_offset), message)
                      for node, message in found)

    def _identity_tests(self, node: ast.Compare) -> Iterator[tuple[ast.expr, str]]:
        for left, operator, right in zip([node.left, *node.comparators], node.ops, node.comparators):
            if not isinstance(operator, (ast.Is, ast.IsNot)):
                continue
            written, fix = ("is", "==") if isinstance(operator, ast.Is) else ("is not", "!=")
            if what := _describe_literal(right) or _describe_literal(left):
                yield left if left is not node.left else node, f"`{written}` compares with {what}; use {fix}"

    def _counting_from_end(self, node: ast.Subscript) -> Iterator[tuple[ast.expr, str]]:
        match node.slice:
            case ast.BinOp(ast.Call(ast.Name("len"), [measured], []), ast.Sub(), distance):
                pass
            case _:
                return
        if ast.dump(measured) != ast.dump(node.value) or any(isinstance(part, _EFFECTS) for part in ast.walk(measured)):
            return
        steps = constant_value(distance)
        if steps is not NOT_CONSTANT and (type(steps) is not int or steps <= 0):
            return
        negated = ast.Subscript(node.value, ast.UnaryOp(ast.USub(), distance), ast.Load())
        condition = f" if {_quoted(distance)} is above zero" if steps is NOT_CONSTANT else ""
        yield node, (f"{_quoted(node)} reads the length and the item in two steps; "
                     f"use {_quoted(negated)}{condition}")


def _quoted(node: ast.AST) -> str:
    return f"`{clip(ast.unparse(node), 60)}`"


def _describe_literal(node: ast.expr) -> str | None:
    value = constant_value(node)
    if value is NOT_CONSTANT:
        return f"the new object that {_quoted(node)} makes" if isinstance(node, _DISPLAYS) else None
    if value is None or value is ... or type(value) is bool:
        return None
    return f"the constant {brief(value)}, folded from {_quoted(node)}" if is_computed(node) else \
        f"the literal {brief(value)}"


def _scope_binds_len(scope: ast.AST) -> bool:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        match node := pending.pop():
            case ast.Name(id="len", ctx=ast.Store()) | ast.arg(arg="len") | ast.FunctionDef(name="len") | \
                    ast.alias(name="len", asname=None) | ast.alias(asname="len"):
                return True
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)
    return False
