"""Run CPython's regression suite on Imugi, print the pass rates, and check them against expected/.

A miss is a test that CPython passes and Imugi does not: it fails, is skipped, is absent or is never reached.
CPython runs only the tests that Imugi did not pass. Exits 1 on a crash, a hang, a miss that is not listed,
or a listed test that passes.
"""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import expectations
from run_lists import ModuleRun, Runner, add_running_options
from sandbox import open_sandbox

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
LISTS = ("language", "library")


@dataclass(frozen=True)
class Outcome:
    module: str
    tested: ModuleRun
    reference: ModuleRun

    @property
    def missed(self) -> set[str]:
        return self.reference.passed - self.tested.passed

    @property
    def counted(self) -> int:
        return len(self.tested.passed) + len(self.missed)

    def accidents(self) -> list[str]:
        runs = (("", self.tested), (" on CPython", self.reference))
        return [f"hang{where}: {self.module}" if run.status == "timeout"
                else f"crash{where}: {self.module} (status {run.status})" for where, run in runs if not run.finished]


def settled(run: ModuleRun) -> set[str]:
    """The ids that CPython need not run. Tests that share an id (ID, ID#2, ...) can only be left out together."""
    return run.passed - {test.rpartition("#")[0] for test in run.results}


def report(name: str, outcomes: list[Outcome], expected: list[expectations.Expectation]) -> bool:
    """Prints one list's figures and faults. True if there are no faults."""
    rates = {each.module: len(each.tested.passed) / each.counted for each in outcomes if each.counted}
    for each in sorted((each for each in outcomes if each.missed), key=lambda each: rates[each.module]):
        print(f"  {each.module:32}{len(each.tested.passed):5} of {each.counted}")
    accidents = [line for each in outcomes for line in each.accidents()]
    faults = accidents + [line for each in outcomes
                          for line in expectations.surprises(each.module, each.tested.passed, each.missed, expected)]
    if not rates:
        faults.append("no test ran")
    for line in faults:
        print(line)
    passed, counted = sum(len(each.tested.passed) for each in outcomes), sum(each.counted for each in outcomes)
    print(f"{name}: {mean(rates.values() or [0]):.2%} mean per module over {len(rates)} modules, "
          f"{passed} of {counted} tests, {len(accidents)} crashes or hangs", flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=LISTS, help="lists, or modules of them (default: both lists)")
    parser.add_argument("--imugi", type=Path, default=BUILD / "imugi")
    parser.add_argument("--reference", type=Path, default="/usr/bin/python3.11", help="the CPython that owns the suite")
    parser.add_argument("--out", type=Path, default=BUILD / "conformance", help="where results and tracebacks go")
    parser.add_argument("--jit", metavar="MODE", default="on", help="the value of -X jit: off, always or stress")
    add_running_options(parser)
    options = parser.parse_args()
    for program in options.imugi, options.reference:
        if not program.is_file():
            parser.error(f"{program} does not exist")

    lists = {name: (HERE / f"{name}.txt").read_text().split() for name in LISTS}
    if unknown := set(options.names).difference(LISTS, *lists.values()):
        parser.error(f"in neither list: {', '.join(sorted(unknown))}")
    expected = {}
    for name, modules in lists.items():
        try:
            expected[name] = expectations.parse((HERE / "expected" / f"{name}.txt").read_text("utf-8"), modules)
        except ValueError as error:
            parser.error(f"expected/{name}.txt, {error}")

    with open_sandbox() as sandbox, ThreadPoolExecutor(options.jobs) as pool:
        print(f"Running {sandbox.isolation.description}; tracebacks go to {options.out}/MODULE.log", flush=True)
        imugi = Runner(sandbox, sandbox.install([str(options.imugi.absolute()), f"-Xjit={options.jit}"], options.suite),
                       options.out, options.timeout)
        cpython = Runner(sandbox, [str(options.reference.absolute())], options.out / "cpython", options.timeout)

        def run(module: str) -> Outcome:
            tested = imugi.run(module)
            return Outcome(module, tested, cpython.run(module, leave_out=settled(tested)))

        chosen = {name: [module for module in modules if name in options.names or module in options.names]
                  for name, modules in lists.items()}
        running = {name: pool.map(run, modules) for name, modules in chosen.items() if modules}
        verdicts = [report(name, list(outcomes), expected[name]) for name, outcomes in running.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
