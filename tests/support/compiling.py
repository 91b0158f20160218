"""For tests of the JIT, which run a program in each mode."""

import textwrap

from processes import CPYTHON, run

MODES = ("off", "on", "always", "stress")


def run_in(mode, source, *options, status=0):
    return run("-X", f"jit={mode}", *options, "-c", textwrap.dedent(source), status=status, IMUGI_JIT="",
               PYTHONHASHSEED="0")


def report_of(source, mode="on"):
    return run_in(f"{mode},report", source).stderr.splitlines()


def check_like_cpython(source, compiled):
    """Each mode prints what CPython does, and the functions named do get compiled."""
    expected = run("-c", textwrap.dedent(source), program=CPYTHON).stdout
    assert expected
    for mode in MODES:
        done = run_in(f"{mode},report", source)
        assert done.stdout == expected, (mode, done.stdout, expected)
        if mode == "always":
            assert {f"compiled {name}" for name in compiled} <= set(done.stderr.splitlines()), done.stderr
