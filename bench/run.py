#!/usr/bin/env python3
"""Run each workload on Imugi and on CPython in turn, check that they print the same, and compare them.

Times are the best of several runs of the whole process. Every ratio comes from one invocation of this script.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
GROUPS = ("programs", "library")
START_UP_RUNS = 20
# Settings such as PYTHONDONTWRITEBYTECODE would make one side compile its imports on every run.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

# The process reports its own peak, because the figure that wait4() gives includes the parent's memory before exec.
LAUNCHER = """
import sys
with open(sys.argv[1], encoding="utf-8") as file:
    exec(compile(file.read(), sys.argv[1], "exec"))
with open("/proc/self/status") as file:
    print(file.read().split("VmHWM:")[1].split()[0], file=sys.stderr)
"""


@dataclass(order=True)
class Measurement:
    seconds: float
    peak_kib: int
    output: str


def measure(interpreter: str, script: Path) -> Measurement:
    start = time.perf_counter()
    command = [interpreter, "-c", LAUNCHER, str(script)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=ENVIRONMENT)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{script.stem} failed on {interpreter} with status {done.returncode}:\n{done.stderr}")
    return Measurement(seconds, int(done.stderr.split()[-1]), done.stdout)


def compare(name: str, script: Path, imugi: str, cpython: str, runs: int) -> tuple[float, float]:
    """Print one row, and return the speed-up and the memory ratio."""
    turns = [(measure(imugi, script), measure(cpython, script)) for _ in range(runs)]
    for ours, theirs in turns:
        if ours.output != theirs.output:
            sys.exit(f"{name} printed different results.\nImugi:\n{ours.output}CPython:\n{theirs.output}")
    ours, theirs = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
    speed_up, memory = theirs.seconds / ours.seconds, ours.peak_kib / theirs.peak_kib
    print(f"  {name:<20}{ours.seconds * 1000:>10.1f}{theirs.seconds * 1000:>12.1f}{speed_up:>9.2f}x"
          f"{ours.peak_kib / 1024:>11.1f}{theirs.peak_kib / 1024:>13.1f}{memory:>8.2f}x", flush=True)
    return speed_up, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the workloads whose group or name contains one of these")
    parser.add_argument("--imugi", default=str(BENCH.parent / "build/imugi"))
    parser.add_argument("--cpython", default="/usr/bin/python3.11", help="an optimised CPython 3.11 that has pygments")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for flag in ("imugi", "cpython"):
        if not Path(getattr(options, flag)).is_file():
            parser.error(f"there is no interpreter at {getattr(options, flag)}; name one with --{flag}")
    chosen = {
        group: [script for script in sorted((BENCH / group).glob("*.py"))
                if not options.words or any(word in f"{group}/{script.stem}" for word in options.words)]
        for group in GROUPS
    }
    if not any(chosen.values()):
        parser.error("no workload matches")

    print(" " * 22 + "  Imugi ms  CPython ms  speed-up  Imugi MiB  CPython MiB   memory")
    for group, scripts in chosen.items():
        if scripts:
            print(group)
            rows = [compare(script.stem, script, options.imugi, options.cpython, options.runs) for script in scripts]
            speed_up, memory = map(statistics.geometric_mean, zip(*rows))
            print(f"  {'geometric mean':<42}{speed_up:>9.2f}x{memory:>32.2f}x")
    if not options.words:
        print("start-up")
        compare("empty program", Path("/dev/null"), options.imugi, options.cpython, START_UP_RUNS)
        build = Path(options.imugi).resolve().parent
        sys.exit(subprocess.run([build / "interpreter-cost", build / "lib/imugi3.11"]).returncode)


if __name__ == "__main__":
    main()
