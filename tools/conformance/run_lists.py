"""Run lists of modules of CPython's regression suite on one interpreter, several modules at a time.

Writes OUT/MODULE.tsv (results), OUT/MODULE.log (output) and OUT/summary.tsv, for score.py.
"""

from __future__ import annotations

import argparse
import collections
import os
import shlex
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sandbox import Sandbox, open_sandbox


@dataclass(frozen=True)
class ModuleRun:
    results: dict[str, str]  # "pass", "fail" or "skip", by test id.
    status: str  # The exit status, or "timeout".
    seconds: float = 0

    @property
    def passed(self) -> set[str]:
        return {test for test, result in self.results.items() if result == "pass"}

    @property
    def finished(self) -> bool:
        return self.status in ("0", "1")


@dataclass(frozen=True)
class Runner:
    sandbox: Sandbox
    interpreter: list[str]
    out: Path
    timeout: float
    cpython_only: bool = False

    def run(self, module: str, leave_out: Iterable[str] = ()) -> ModuleRun:
        self.out.mkdir(parents=True, exist_ok=True)
        with self.sandbox.empty_folder() as folder:
            results, left_out = folder / ".results", folder / ".left-out"
            left_out.write_text("".join(f"{test}\n" for test in leave_out), "utf-8")
            left_out.chmod(0o644)
            flags = ["--cpython-only"] if self.cpython_only else []
            command = [*self.interpreter, str(self.sandbox.runner), *flags, module, str(results), str(left_out)]
            start = time.monotonic()
            status = self.sandbox.run(command, folder, self.out / f"{module}.log", self.timeout)
            seconds = time.monotonic() - start
            text = results.read_text("utf-8") if results.exists() else ""
        (self.out / f"{module}.tsv").write_text(text, "utf-8")
        rows = (line.partition("\t") for line in text.splitlines())
        return ModuleRun({test: result for result, _, test in rows}, status, seconds)


def suite_folder(text: str) -> Path:
    if not Path(text, "test_grammar.py").exists():
        raise argparse.ArgumentTypeError(f"{text} does not hold the suite (Debian: libpython3.11-testsuite)")
    return Path(text)


def add_running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="modules to run at once")
    parser.add_argument("--timeout", type=float, default=300, help="seconds allowed for each module")
    parser.add_argument("--suite", type=suite_folder, default="/usr/lib/python3.11/test",
                        help="CPython 3.11's `test` package")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_running_options(parser)
    parser.add_argument("--cpython-only", action="store_true", help="also run the tests of CPython's internals")
    parser.add_argument("interp", help="absolute path, with options if any")
    parser.add_argument("out", type=Path)
    parser.add_argument("lists", type=Path, nargs="+")
    options = parser.parse_args()
    modules = [(module, path.stem) for path in options.lists for module in path.read_text().split()]
    options.out.mkdir(parents=True, exist_ok=True)
    with open_sandbox() as sandbox, ThreadPoolExecutor(options.jobs) as pool, \
            open(options.out / "summary.tsv", "w", buffering=1) as summary:
        interpreter = sandbox.install(shlex.split(options.interp), options.suite)
        runner = Runner(sandbox, interpreter, options.out, options.timeout, options.cpython_only)
        print("module\tlist\tpass\tfail\tskip\tseconds\texit", file=summary)
        for names, run in zip(modules, pool.map(runner.run, [module for module, _ in modules])):
            counts = collections.Counter(run.results.values())
            print(*names, counts["pass"], counts["fail"], counts["skip"], f"{run.seconds:.2f}", run.status,
                  sep="\t", file=summary)


if __name__ == "__main__":
    main()
