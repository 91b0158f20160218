"""Measure imugi.heap() against a full collection, and the audit against a plain run. Run it with Imugi."""

import gc
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import imugi

MILLION = 1_000_000
RUNS = 3
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--pyargs"]
LOOP = "def f(items, size):\n    for _ in range(20_000_000):\n        {}\nf([1], 1)\n"


class Point:
    def __init__(self, x: object) -> None:
        self.x = x


HEAPS: dict[str, Callable[[], object]] = {
    "instances": lambda: [Point(None) for _ in range(MILLION)],
    "dicts, instances, floats and strings": lambda: [{"a": Point(n + 0.5), "b": str(n)} for n in range(MILLION // 4)],
    "ints in one list": lambda: list(range(MILLION)),
    "strings in one list": lambda: [str(n) for n in range(MILLION)],
}


def children_time() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def least_time(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    def once() -> float:
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(RUNS))


def command_time(arguments: list[str], folder: str) -> float:
    def run() -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, 1) or done.stderr:  # 1 is for findings, or a test that fails.
            sys.exit(f"{' '.join(arguments)} did not run:\n{done.stdout}{done.stderr}")

    return least_time(run, children_time)


def main() -> None:
    for name, make in HEAPS.items():
        objects = make()
        collection = least_time(gc.collect)
        with_strings, without = least_time(imugi.heap), least_time(lambda: imugi.heap(compare_strings=False))
        print(f"heap() on {name}: {with_strings / collection:.1f}x of {collection * 1000:.0f} ms, "
              f"or {without / collection:.1f}x without comparing strings")
        del objects

    programs = {name: [*PYTEST, name] for name in ("toolz", "simplejson.tests", "pyflakes.test", "bs4")}
    with tempfile.TemporaryDirectory() as folder:
        for number, test in enumerate(("if len(items) is size: pass", "if items is size: pass")):
            with open(os.path.join(folder, f"loop{number}.py"), "w") as file:
                file.write(LOOP.format(test))
            programs[f"a loop of `{test}`"] = [f"loop{number}.py"]
        for name, arguments in programs.items():
            plain, audited = command_time(arguments, folder), command_time(["-m", "imugi", "audit", *arguments], folder)
            print(f"audit of {name}: {audited / plain:.1f}x of {plain:.2f} s")


if __name__ == "__main__":
    main()
