"""A slice of the random programs finds no difference, and does find one once a pass is broken on purpose."""
import sys
from pathlib import Path

from processes import CPYTHON, run

COMPARE = Path(__file__).parents[2] / "tools/random_programs/compare.py"


def check(*options, status):
    return run("-B", str(COMPARE), "--imugi", sys.executable, *options, program=CPYTHON, status=status,
               IMUGI_JIT="").stdout


assert check("--count=500", status=0) == "500 programs, 0 differences\n"
assert "with jit=always,faulty: " in check("--count=100", "--mode=always,faulty", status=1)
