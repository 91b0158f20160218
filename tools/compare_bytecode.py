"""Compare Imugi's compiler with that of the CPython 3.11 running this script, code object by code object."""

import argparse
import difflib
import dis
import marshal
import re
import subprocess
import sys
import sysconfig
import tempfile
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

ATTRIBUTES = (
    "co_code", "co_names", "co_varnames", "co_cellvars", "co_freevars", "co_linetable", "co_exceptiontable", "co_name",
    "co_qualname", "co_flags", "co_stacksize", "co_firstlineno", "co_argcount", "co_posonlyargcount",
    "co_kwonlyargcount",
)
BUILT_IN_ENCODINGS = ("utf-8", "utf-8-sig", "iso-8859-1")


def constant_key(value: object) -> object:
    """A key that tells 1 from 1.0 and 0.0 from -0.0. Nested code is compared on its own."""
    if isinstance(value, CodeType):
        return value.co_qualname
    if isinstance(value, tuple):
        return tuple(map(constant_key, value))
    if isinstance(value, frozenset):
        return frozenset(map(constant_key, value))
    return type(value), repr(value) if isinstance(value, (float, complex)) else value


def walk(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk(constant)


def differences(expected: CodeType, actual: CodeType) -> list[str]:
    names = [name for name in ATTRIBUTES if getattr(expected, name) != getattr(actual, name)]
    return names + (["co_consts"] if constant_key(expected.co_consts) != constant_key(actual.co_consts) else [])


def listing(code: CodeType) -> list[str]:
    """Without the distances of jumps, which any other difference would change."""
    return [
        f"{step.opname} {'' if step.opcode in dis.hasjrel else step.arg} {tuple(step.positions or ())}"
        for step in dis.get_instructions(code)
    ]


def prepare(path: Path, scratch: Path) -> Path:
    """The compiler alone has no codecs, so a file in a rarer encoding is handed over as UTF-8."""
    with path.open("rb") as file:
        encoding, _ = tokenize.detect_encoding(file.readline)
    if encoding in BUILT_IN_ENCODINGS:
        return path
    scratch.write_text(re.sub(r"(coding[:=]\s*)[-\w.]+", r"\1utf-8", path.read_text(encoding), count=1), "utf-8")
    return scratch


def reference_code(roots: list[Path]) -> dict[Path, CodeType]:
    warnings.simplefilter("ignore")
    compiled = {}
    for root in roots:
        for path in sorted(root.rglob("*.py")) if root.is_dir() else [root]:
            try:
                compiled[path] = compile(path.read_bytes(), path, "exec", dont_inherit=True, optimize=0)
            except (SyntaxError, ValueError, OSError):
                continue  # The library's tests include bad source on purpose.
    return compiled


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders (default: the standard library)")
    parser.add_argument("--compiler", default="build/imugi-compile", help="default: %(default)s")
    parser.add_argument("--minimum", type=float, default=0, help="fail below this percentage")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print the first N differences")
    options = parser.parse_args()
    if sys.implementation.name != "cpython" or sys.version_info[:2] != (3, 11):
        parser.error("this must run under CPython 3.11")
    references = reference_code(options.paths or [Path(sysconfig.get_path("stdlib"))])
    if not references:
        parser.error("found no Python source")

    total = identical = failed_files = shown = 0
    with tempfile.TemporaryDirectory() as folder:
        outputs = {path: Path(folder, str(index)) for index, path in enumerate(references)}
        jobs = "".join(f"{prepare(path, output.with_suffix('.py'))}\t{output}\n" for path, output in outputs.items())
        subprocess.run([options.compiler, "--batch"], input=jobs, text=True, check=False)
        for path, reference in references.items():
            total += sum(1 for _ in walk(reference))
            if not outputs[path].exists():
                failed_files += 1
                continue
            for expected, actual in zip(walk(reference), walk(marshal.loads(outputs[path].read_bytes()))):
                different = differences(expected, actual)
                identical += not different
                if different and shown < options.show:
                    shown += 1
                    print(f"{path}:{expected.co_firstlineno}: {expected.co_qualname}: {', '.join(different)}")
                    changes = difflib.unified_diff(listing(expected), listing(actual), "CPython", "Imugi", lineterm="")
                    print("\n".join(changes))

    percentage = 100 * identical / total
    print(f"{len(references) - failed_files} of {len(references)} files compile")
    print(f"{identical} of {total} code objects are identical ({percentage:.3f}%)")
    return 1 if failed_files or percentage < options.minimum else 0


if __name__ == "__main__":
    sys.exit(main())
