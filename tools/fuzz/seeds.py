"""The fuzzer's first inputs, all taken from the project's tests."""

import ast
import marshal
import pickle
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2] / "tests"
LONGEST = 600


def statements_of(source: str) -> Iterator[str]:
    """Many tests keep further statements in strings, whole or a line each."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        if "\n" in source:
            for line in source.splitlines():
                yield from statements_of(line)
        return
    yield from map(ast.unparse, tree.body)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "\n" in node.value.strip():
            yield from statements_of(node.value)


def literals_of(statements: list[str], word: str = "") -> Iterator[object]:
    for statement in statements:
        if re.search(word, statement):
            for node in ast.walk(ast.parse(statement)):
                with suppress(ValueError, TypeError):
                    yield ast.literal_eval(node)


def texts_of(statements: list[str], word: str) -> list[bytes]:
    return [value if isinstance(value, bytes) else value.encode(errors="surrogatepass")
            for value in literals_of(statements, word) if isinstance(value, (str, bytes))]


def compiled(statements: list[str]) -> Iterator[bytes]:
    for statement in statements:
        with suppress(SyntaxError):
            yield marshal.dumps(compile(statement, "", "exec"))


def make_seeds() -> dict[str, set[bytes]]:
    warnings.simplefilter("ignore")
    sources = [path.read_text("utf-8") for path in TESTS.rglob("*.py")]
    statements = sorted({each for source in sources for each in statements_of(source) if len(each) < LONGEST})
    values = [value for value in literals_of(statements) if not isinstance(value, str) and value is not ...][::5]
    seeds = {
        "source": [statement.encode(errors="surrogatepass") for statement in statements],
        "marshal": [marshal.dumps(value, n % 5) for n, value in enumerate(values)]  # type: ignore[arg-type]
        + list(compiled(statements[::50])),
        "bytecode": list(compiled(statements)),
        "regex": [text + b"\nab " + text for text in texts_of(statements, r"\bre\.")],
        "format": texts_of(statements, r"format|['\"] %"),
        "struct": [text + b"\n" + text for text in texts_of(statements, r"pack|Struct|calcsize")],
        "json": texts_of(statements, r"json|loads"),
        "csv": [b"\0" + text for text in texts_of(statements, r"csv|reader|writer")],
        "pickle": [pickle.dumps(value, n % 6) for n, value in enumerate(values)] + texts_of(statements, "pickle"),
        "codecs": [bytes([n % 251, n % 8]) + text for n, text in enumerate(texts_of(statements, r"[ed][ne]code"))],
    }
    return {name: {seed for seed in found if len(seed) < 2 * LONGEST} for name, found in seeds.items()}
