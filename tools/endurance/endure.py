#!/usr/bin/env python3
"""Runs each long workload, and fails if its memory is higher at the end than it was early on."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workloads import SAMPLES, WORKLOADS

HERE = Path(__file__).resolve().parent
ALLOWED_GROWTH = 1.05
ALLOWED_KIB = 256


def stays_flat(imugi: Path, name: str, seconds: float) -> bool:
    output = subprocess.check_output([str(imugi), "-B", str(HERE / "workloads.py"), name, str(seconds)])
    samples = [json.loads(line) for line in output.splitlines()]
    # The collector makes a sawtooth, so peaks are compared: that of the first third, and that of the last.
    peaks = {kind: [max(sample[kind] for sample in part) for part in (samples[:SAMPLES // 3], samples[-SAMPLES // 3:])]
             for kind in ("resident", "code")}
    is_flat = all(late <= early * ALLOWED_GROWTH + ALLOWED_KIB for early, late in peaks.values())
    figures = ", ".join(f"{kind} {early} to {late} KiB" for kind, (early, late) in peaks.items())
    print(f"{name}: {samples[-1]['turns']} turns, {figures}{'' if is_flat else ': GROWS'}", flush=True)
    return is_flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imugi", type=Path, default=HERE.parents[1] / "build" / "imugi")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--only", choices=WORKLOADS, action="append", help="by default all run, at the same time")
    options = parser.parse_args()
    with ThreadPoolExecutor() as pool:
        verdicts = pool.map(lambda name: stays_flat(options.imugi, name, options.seconds), options.only or WORKLOADS)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
