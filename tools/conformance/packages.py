"""Run real packages, and their own tests, on Imugi and on CPython. Exits 1 unless the results are the same."""

from __future__ import annotations

import argparse
import difflib
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from run_lists import add_running_options
from sandbox import Sandbox, open_sandbox

BUILD = Path(__file__).resolve().parent.parent.parent / "build"
WITH_DEBIAN_PACKAGES = ["env", "PYTHONPATH=/usr/lib/python3/dist-packages"]

# Packages use these compiled ones if they can, so CPython too must go without.
WITHOUT_EXTENSIONS = ("import sys; sys.modules.update(dict.fromkeys("
                      "['numpy', 'scipy', 'pandas', 'gmpy2', 'lxml', 'simplejson._speedups'])); ")


@dataclass(frozen=True)
class Trial:
    arguments: list[str]
    result_lines: str = r".+"  # Which parts of the output must agree.


def under_pytest(*modules: str) -> Trial:
    return Trial(["-c", WITHOUT_EXTENSIONS + "import pytest; sys.exit(pytest.main())", "-q", "-rA", "--tb=short",
                  "-p", "no:cacheprovider", "-m", "not slow", "--pyargs", *modules],
                 r"^(?:PASSED|FAILED|ERROR|XFAIL|XPASS) \S+|^\d+ (?:passed|failed)(?:, \d+ (?!warning)\w+)*")


def under_unittest(*modules: str) -> Trial:
    return Trial(["-m", "unittest", "-v", *modules], r"^.* \.\.\. \w+|^Ran \d+ tests|^OK.*|^FAILED.*")


def named(prefix: str, names: str) -> list[str]:
    return [prefix + name for name in names.split()]


TRIALS = {
    "bs4": under_pytest("bs4"),
    "docutils": Trial(["-c", "import docutils.core as core, docutils.parsers.rst.states as states; "
                             "print(core.publish_string(states.__doc__, writer_name='html').decode())"]),
    "more_itertools": under_pytest("--doctest-modules", "more_itertools"),
    "mpmath": under_pytest(*named("mpmath.tests.test_", "basic_ops functions convert division matrices linalg interval "
                                                        "fp power quad rootfinding")),
    "pyflakes": under_unittest(*named("pyflakes.test.test_", "builtin checker code_segment dict doctests imports "
                                                             "is_literal match other type_annotations "
                                                             "undefined_names")),
    "pygments": Trial(["-m", "pygments", "-f", "html", "/usr/lib/python3.11/_pydecimal.py"]),
    "simplejson": under_pytest("simplejson.tests"),
    "sympy": under_pytest(*named("sympy.core.tests.test_", "arit basic numbers expr subs"), "sympy.logic"),
    "toolz": under_pytest("toolz"),
}


def results_of(sandbox: Sandbox, interpreter: list[str], trial: Trial, log: Path, timeout: float) -> list[str]:
    with sandbox.empty_folder() as folder:
        status = sandbox.run(interpreter + trial.arguments, folder, log, timeout)
    return [*re.findall(trial.result_lines, log.read_text("utf-8"), re.MULTILINE), f"exit status {status}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(TRIALS), help=f"some of: {', '.join(TRIALS)}")
    parser.add_argument("--imugi", type=Path, default=BUILD / "imugi")
    parser.add_argument("--reference", type=Path, default="/usr/bin/python3.11")
    parser.add_argument("--out", type=Path, default=BUILD / "conformance" / "packages", help="where the output goes")
    add_running_options(parser)
    options = parser.parse_args()
    if unknown := set(options.names).difference(TRIALS):
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    if not options.imugi.is_file():
        parser.error(f"{options.imugi} does not exist")
    options.out.mkdir(parents=True, exist_ok=True)

    with open_sandbox() as sandbox, ThreadPoolExecutor(options.jobs) as pool:
        imugi = [*WITH_DEBIAN_PACKAGES, *sandbox.install([str(options.imugi.absolute())], options.suite)]
        cpython = [*WITH_DEBIAN_PACKAGES, str(options.reference)]

        def faults_of(name: str) -> list[str]:
            reference_log = options.out / f"{name}.cpython.log"
            expected = results_of(sandbox, cpython, TRIALS[name], reference_log, options.timeout)
            if expected[-1] != "exit status 0":
                return [f"It fails on CPython, and may not be installed; see {reference_log}"]
            actual = results_of(sandbox, imugi, TRIALS[name], options.out / f"{name}.log", options.timeout)
            return list(difflib.unified_diff(expected, actual, "CPython", "Imugi", n=0, lineterm=""))

        all_same = True
        for name, faults in zip(options.names, pool.map(faults_of, options.names)):
            print(f"{name}: {'FAILED' if faults else 'same as CPython'}", *faults[:20], sep="\n  ", flush=True)
            all_same &= not faults
    return 0 if all_same else 1


if __name__ == "__main__":
    sys.exit(main())
