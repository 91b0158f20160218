#!/usr/bin/env python3
"""Run random programs on CPython, on Imugi's interpreter and on its JIT, and report those on which they differ."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import zip_longest
from pathlib import Path

from generate import generate
from templates import PRELUDE

HERE = Path(__file__).resolve().parent
BATCH = 250
ADDRESS = re.compile(r"0x[0-9a-f]{6,}")


def outcomes(command: list[str], sources: list[str]) -> list[str]:
    """A line for each program, up to one that crashes or hangs."""
    try:
        done = subprocess.run([*command, "-W", "ignore", str(HERE / "execute.py")], capture_output=True, timeout=40,
                              input=json.dumps([PRELUDE, *sources]), encoding="utf-8")
    except subprocess.TimeoutExpired:
        return [json.dumps(["a program of this batch hangs"])]
    lines = ADDRESS.sub("0x", done.stdout).splitlines()
    return lines if done.returncode == 0 else [*lines, json.dumps([f"status {done.returncode}: {done.stderr[-500:]}"])]


def first_difference(expected: str, found: str) -> str:
    pairs = zip_longest(json.loads(expected), json.loads(found), fillvalue="nothing")
    return next(f"{theirs} is expected, not {ours}" for theirs, ours in pairs if theirs != ours)


def check_batch(options: argparse.Namespace, first: int) -> list[str]:
    seeds = range(first, min(first + BATCH, options.seed + options.count))
    sources = [generate(seed) for seed in seeds]
    expected = outcomes([options.cpython], sources)
    if len(expected) != len(sources):
        return [f"seed {first + len(expected) - 1}: CPython has failed with {expected[-1]}"]
    faults = []
    for mode in options.modes or ("off", "always" if first // BATCH % 2 == 0 else f"stress:{first}"):
        found = outcomes([options.imugi, "-X", f"jit={mode}"], sources)
        faults += [f"seed {seed} with jit={mode}: {first_difference(theirs, ours)}"
                   for seed, theirs, ours in zip(seeds, expected, found) if theirs != ours]
        if len(found) > len(sources):
            faults.append(f"seeds from {first} with jit={mode}: {found[-1]}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--mode", action="append", dest="modes",
                        help="a value of -X jit; by default off, and always and stress by turns")
    parser.add_argument("--show", action="store_true", help="print the first program, and run nothing")
    parser.add_argument("--imugi", default=str(HERE.parents[1] / "build/imugi"))
    parser.add_argument("--cpython", default="/usr/bin/python3.11")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.show:
        print(generate(options.seed), end="")
        return 0
    count = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for faults in pool.map(partial(check_batch, options), range(options.seed, options.seed + options.count, BATCH)):
            count += len(faults)
            for fault in faults:
                print(fault, flush=True)
    print(f"{options.count} programs, {count} differences")
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main())
