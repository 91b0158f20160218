"""The lists of expected failures in expected/, and how a run is judged against them.

    # A comment.
    [The cause of the failures below.]
    test_gc test.test_gc.GCTests.test_is_tracked
    test_pickle test.test_pickle.CPicklerTests.*
    test_queue test.test_queue.CSimpleQueueTest.test_order ?

An entry is a module and a test id, in which * stands for any text. A final ? allows either result, for a test that
depends on timing or on the machine.
"""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Expectation:
    module: str
    pattern: str
    may_pass: bool

    def matches(self, test: str) -> bool:
        return re.fullmatch(".*".join(map(re.escape, self.pattern.split("*"))), test) is not None


def parse(text: str, modules: list[str]) -> list[Expectation]:
    expectations = []
    has_cause = False
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("[") and line.endswith("]"):
            has_cause = True
        elif line and not line.startswith("#"):
            module, _, pattern = line.removesuffix(" ?").partition(" ")
            if not has_cause:
                raise ValueError(f"line {number}: no [cause] stands above this entry")
            if module not in modules or not pattern:
                raise ValueError(f"line {number}: expected a module of the list and a test id")
            expectations.append(Expectation(module, pattern.strip(), line.endswith(" ?")))
    return expectations


def surprises(module: str, passed: set[str], missed: set[str], expectations: list[Expectation]) -> list[str]:
    """One line for each miss that is not listed, and for each listed test that passed."""
    listed = [entry for entry in expectations if entry.module == module]
    new = [test for test in missed if not any(entry.matches(test) for entry in listed)]
    fixed = [test for test in passed if any(entry.matches(test) and not entry.may_pass for entry in listed)]
    return ([f"new failure: {module} {test}" for test in sorted(new)]
            + [f"listed, but passes: {module} {test}" for test in sorted(fixed)])
