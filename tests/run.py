#!/usr/bin/env python3
"""Runs the script tests below this folder. docs/testing.md describes each kind."""

from __future__ import annotations

import argparse
import difflib
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
GOLDEN_SEPARATOR = "\n---\n"


@dataclass
class Case:
    arguments: list[str]
    expected: str | None
    stdin: str = ""


def is_test(path: Path) -> bool:
    *folders, name = path.relative_to(TESTS).parts
    if not folders or folders[0] == "checks" or "support" in folders:
        return False
    return path.suffix in (".py", ".repl") or (folders[0] in ("regcode", "jit") and name.endswith(".txt"))


def is_repeatable(path: Path) -> bool:
    return path.suffix == ".py" and b"# Not repeatable: " not in path.read_bytes()


def load(path: Path) -> Case:
    if path.suffix == ".txt":
        source, _, listing = path.read_text("utf-8").partition(GOLDEN_SEPARATOR)
        if path.is_relative_to(TESTS / "jit"):
            definitions, _, call = source.rpartition("\n")
            program = (f"{definitions}\nfor _ in range(50_000): {call}\n"
                       "import _imugi\nprint(end=_imugi.compiled_code(f.__code__))")
            return Case(["-E", "-c", program], listing)
        return Case(["-c", source + "\nimport _imugi\nprint(end=_imugi.register_code(f.__code__))\n"], listing)
    output = path.with_suffix(".out")
    expected = output.read_text("utf-8") if output.exists() else None
    if path.suffix == ".repl":
        return Case(["-i", "-q"], expected, path.read_text("utf-8"))
    return Case([str(path)], expected)


def record(path: Path, output: str) -> None:
    if path.suffix == ".txt":
        source = path.read_text("utf-8").partition(GOLDEN_SEPARATOR)[0]
        path.write_text(source + GOLDEN_SEPARATOR + output, "utf-8")
    else:
        path.with_suffix(".out").write_text(output, "utf-8")


def run(path: Path, options: argparse.Namespace) -> str | None:
    """Returns why the test failed, or None."""
    case = load(path)
    if options.leaks:
        case = Case([str(TESTS / "support" / "leaks.py"), *case.arguments], None)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    with tempfile.TemporaryDirectory(prefix="imugi-test-") as folder:
        environment.update(HOME=folder, LC_ALL="C.UTF-8", PYTHONPATH=str(TESTS / "support"))
        environment.update({"IMUGI_JIT": options.jit} if options.jit else {})
        environment.update({"IMUGI_COLLECT_ALWAYS": "1"} if options.collect_always else {})
        try:
            process = subprocess.run([str(options.imugi.absolute()), *case.arguments], input=case.stdin, cwd=folder,
                                     capture_output=True, env=environment, timeout=options.timeout, encoding="utf-8",
                                     errors="backslashreplace")
        except subprocess.TimeoutExpired:
            return f"still running after {options.timeout:g} s"
    if process.returncode != 0:
        return f"exit status {process.returncode}\n{process.stderr[-4000:]}"
    if case.expected is None or process.stdout == case.expected:
        return None
    if options.update:
        record(path, process.stdout)
        return None
    lines = difflib.unified_diff(case.expected.splitlines(True), process.stdout.splitlines(True), "expected", "actual")
    return "".join(list(lines)[:60]) + process.stderr[-2000:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the tests whose path contains one of these")
    parser.add_argument("--imugi", type=Path, default=TESTS.parent / "build" / "imugi", help="the interpreter to test")
    parser.add_argument("--timeout", type=float, default=60, help="seconds allowed for each test")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="tests to run at once")
    parser.add_argument("--jit", metavar="MODE", help="off, always or stress, for each test and its children")
    parser.add_argument("--leaks", action="store_true", help="repeat each test, and fail if it leaks references")
    parser.add_argument("--collect-always", action="store_true", help="run the cycle collector at every poll")
    parser.add_argument("--update", action="store_true", help="rewrite expected output that differs")
    options = parser.parse_args()
    if not options.imugi.is_file():
        parser.error(f"{options.imugi} does not exist; run make first")

    paths = [path for path in sorted(TESTS.rglob("*")) if is_test(path)]
    if options.words:
        paths = [path for path in paths if any(word in str(path.relative_to(TESTS.parent)) for word in options.words)]
    if options.leaks:
        paths = list(filter(is_repeatable, paths))
    if not paths:
        parser.error("no test matches")

    # A shell starts a background job with Ctrl-C ignored, which the tests would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    failed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        faults = pool.map(lambda path: run(path, options), paths)
        for path, fault in zip(paths, faults):
            if fault is not None:
                failed += 1
                print(f"FAILED {path.relative_to(TESTS.parent)}: {fault}", flush=True)
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
