"""For property tests, which make the same random cases on Imugi and on CPython, and compare what comes of them.

IMUGI_TEST_SEED chooses other cases, and IMUGI_TEST_SCALE makes that many times as many.
"""

import itertools
import os
import random
import sys

from processes import CPYTHON, run

SEED = int(os.environ.get("IMUGI_TEST_SEED", "1"))
SCALE = int(os.environ.get("IMUGI_TEST_SCALE", "1"))


def outcome(function, *arguments):
    try:
        return ascii(function(*arguments))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def compare_with_cpython(make_cases, count):
    """`make_cases(generator)` yields, without end, a description of each case with its outcome."""
    if sys.argv[1:] == ["--print"]:
        for case in itertools.islice(make_cases(random.Random(SEED)), count * SCALE):
            print(ascii(case))
        return
    ours, theirs = (run("-B", "-W", "ignore", sys.argv[0], "--print", program=program, PYTHONHASHSEED="0")
                    .stdout.splitlines() for program in (sys.executable, CPYTHON))
    assert len(ours) == len(theirs) == count * SCALE
    for number, (found, expected) in enumerate(zip(ours, theirs)):
        assert found == expected, f"case {number} of seed {SEED}\nImugi:   {found}\nCPython: {expected}"
