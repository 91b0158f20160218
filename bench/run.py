#!/usr/bin/env python3
"""Run each workload on Imugi, CPython and any peers in turn, check that they print the same, and compare them.

Times are the best of several runs of the whole process, but for the long runs, which are made once.
Every ratio comes from one invocation of this script.
"""

import argparse
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from chart import draw_chart
from measuring import Failed, Measurement, measure, run

BENCH = Path(__file__).resolve().parent
GROUPS = ("programs", "kernels", "library")
INTERPRETER = "jit=off"
LONG_RUN_SECONDS = 10
START_UP_RUNS = 40
START_UPS = {
    "-S -c pass": ("-S", "-c", "pass"),
    "-c pass": ("-c", "pass"),
    "-S, four imports": ("-S", "-c", "import json, re, argparse, dataclasses"),
}
LARGE_INT_OPERATIONS = ("multiply", "divide", "str")


@dataclass
class Row:
    name: str
    cpython_seconds: float
    speed_ups: dict[str, float]  # A peer that fails or prints something else has none.
    memory: dict[str, float]


def compare(script: Path, cpython: str, rivals: dict[str, str], runs: int, rounds: int) -> Row:
    reference: list[Measurement] = []
    found: dict[str, list[Measurement]] = {name: [] for name in rivals}
    for _ in range(runs):
        reference.append(measure(cpython, script, rounds=rounds))
        for name in list(found):
            try:
                found[name].append(measure(rivals[name], script, rounds=rounds, jit=name != INTERPRETER))
                if found[name][-1].output != reference[0].output:
                    raise Failed(f"{script.stem} printed\n{found[name][-1].output}and not\n{reference[0].output}")
            except Failed:
                if name in ("Imugi", INTERPRETER):
                    raise
                del found[name]
    theirs = min(reference)
    return Row(script.stem, theirs.seconds, {name: theirs.seconds / min(found[name]).seconds for name in found},
               {name: min(found[name]).peak_kib / theirs.peak_kib for name in found})


def print_cells(name: str, cpython: str, cells: list[str]) -> None:
    print(f"| {name:<24} | {cpython:>10} |" + "".join(f" {cell:>14} |" for cell in cells), flush=True)


def print_heading(title: str, columns: list[str]) -> None:
    print()
    print_cells(title, "CPython ms", columns)
    print_cells("-" * 24, "-" * 9 + ":", ["-" * 13 + ":"] * len(columns))


def ratio_cells(names: list[str], *ratios: dict[str, float]) -> list[str]:
    return [f"{known[name]:.2f}x" if name in known else "-" for known in ratios for name in names]


def geometric_means(ratios: list[dict[str, float]]) -> dict[str, float]:
    return {name: statistics.geometric_mean(row[name] for row in ratios if name in row)
            for name in set().union(*ratios)}


def run_group(group: str, scripts: dict[Path, int], cpython: str, rivals: dict[str, str], runs: int) -> list[Row]:
    """`scripts` says how often each one's main() is to run."""
    names = list(rivals)
    print_heading(group, [f"{name} {what}" for what in ("speed", "memory") for name in names])
    rows = []
    for script, rounds in scripts.items():
        row = compare(script, cpython, rivals, runs, rounds)
        print_cells(row.name, f"{row.cpython_seconds * 1000:.0f}", ratio_cells(names, row.speed_ups, row.memory))
        rows.append(row)
    means = geometric_means([row.speed_ups for row in rows]), geometric_means([row.memory for row in rows])
    print_cells("**geometric mean**", "", ratio_cells(names, *means))
    if INTERPRETER in rivals:
        gain, name = min((row.speed_ups["Imugi"] / row.speed_ups[INTERPRETER], row.name) for row in rows)
        print(f"\nThe JIT gains least on {name}: {gain:.2f}x the speed of {INTERPRETER}.")
    return rows


def run_start_ups(cpython: str, rivals: dict[str, str]) -> None:
    print_heading("start-up", [f"{name} time" for name in rivals])
    for title, arguments in START_UPS.items():
        turns = [[run(path, *arguments)[0] for path in (cpython, *rivals.values())] for _ in range(START_UP_RUNS)]
        theirs, *others = (min(times) for times in zip(*turns))
        print_cells(title, f"{theirs * 1000:.1f}", [f"{seconds / theirs:.2f}x" for seconds in others])


def run_large_ints(cpython: str, rivals: dict[str, str]) -> None:
    print_heading("100,000-digit ints", [f"{name} speed" for name in rivals])
    for operation in LARGE_INT_OPERATIONS:
        results = [measure(path, BENCH / "large_ints.py", operation) for path in (cpython, *rivals.values())]
        if len({result.output for result in results}) != 1:
            raise Failed(f"the results of {operation} differ")
        theirs, *others = (result.seconds for result in results)
        print_cells(operation, f"{theirs * 1000:.0f}", [f"{theirs / seconds:.1f}x" for seconds in others])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the workloads whose group or name contains one of these")
    parser.add_argument("--imugi", default=str(BENCH.parent / "build/imugi"))
    parser.add_argument("--cpython", default="/usr/bin/python3.11", help="an optimised CPython 3.11")
    parser.add_argument("--peer", action="append", default=[], metavar="[NAME=]PATH", help="another Python to compare")
    parser.add_argument("--no-long-runs", action="store_true", help="leave out the ten-second runs of the programs")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the speed-ups")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    options.rivals = {"Imugi": options.imugi, INTERPRETER: options.imugi}
    for peer in options.peer:
        name, _, path = peer.rpartition("=")
        if (name := name or Path(path).name) in options.rivals:
            parser.error(f"two interpreters are called {name}; write --peer NAME={path}")
        options.rivals[name] = path
    for path in (options.cpython, *options.rivals.values()):
        if not Path(path).is_file():
            parser.error(f"there is no interpreter at {path}")
    options.scripts = {
        group: [script for script in sorted((BENCH / group).glob("*.py"))
                if not options.words or any(word in f"{group}/{script.stem}" for word in options.words)]
        for group in GROUPS
    }
    if not any(options.scripts.values()):
        parser.error("no workload matches")
    return options


def main() -> None:
    options = parse_options()
    groups = {group: run_group(group, dict.fromkeys(scripts, 1), options.cpython, options.rivals, options.runs)
              for group, scripts in options.scripts.items() if scripts}
    rivals = {name: path for name, path in options.rivals.items() if name != INTERPRETER}
    if "programs" in groups and not options.no_long_runs:
        rounds = {script: max(round(LONG_RUN_SECONDS / row.cpython_seconds), 1)
                  for script, row in zip(options.scripts["programs"], groups["programs"])}
        run_group("programs, ten seconds", rounds, options.cpython, rivals, 1)
    if options.chart:
        speed_ups = {group: {row.name: row.speed_ups for row in rows} for group, rows in groups.items()}
        options.chart.write_text(draw_chart(speed_ups, list(rivals)), encoding="utf-8")
    if not options.words:
        run_start_ups(options.cpython, rivals)
        run_large_ints(options.cpython, rivals)
        print(flush=True)
        subprocess.run([options.imugi, BENCH / "scaling.py"], check=True)


if __name__ == "__main__":
    try:
        main()
    except (Failed, subprocess.CalledProcessError) as failure:
        sys.exit(str(failure))
