#!/usr/bin/env python3
"""Print what embedding costs beside CPython and Lua, what limits cost, and how far scripts get past them."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
BUILD = Path(sys.argv[1]) if len(sys.argv) > 1 else BENCH.parent / "build"
HOSTS = {"Imugi": "imugi_costs", "CPython": "cpython_costs", "Lua": "lua_costs"}
LIMITS = ("--max-memory=1G", "--max-steps=1e15", "--max-time=1000")


def figures_of(program: str) -> dict[str, float]:
    output = subprocess.run([BUILD / "bench" / program], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return {name: float(figure) for name, figure in (line.split("\t") for line in output.splitlines())}


def seconds_of(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env={"PYTHONHASHSEED": "0"})
    return time.perf_counter() - start


def print_costs() -> None:
    hosts = {name: figures_of(program) for name, program in HOSTS.items() if (BUILD / "bench" / program).exists()}
    print("| |", " | ".join(hosts), "|\n|---|" + "--:|" * len(hosts))
    for row in hosts["Imugi"]:
        print(f"| {row} |", " | ".join(f"{host[row]:.4g}" if row in host else "-" for host in hosts.values()), "|")
    for options in ["-c"], ["-S", "-c"]:
        start_up = 1e3 * statistics.median(seconds_of("/usr/bin/python3.11", *options, "x = 1 + 1") for _ in range(50))
        share = hosts["Imugi"]["create and run one line, ms"] / start_up
        print(f"python3.11 {' '.join(options)} takes {start_up:.1f} ms; a new interpreter takes {share:.1%} of that")


def print_overshoot() -> None:
    figures = figures_of("imugi_overshoot")
    for kind, unit in ("time", " ms"), ("memory", "%"):
        rows = sorted((figure, name.partition(": ")[2]) for name, figure in figures.items() if name.startswith(kind))
        worst = ", ".join(f"{figure:.1f}{unit} ({name})" for figure, name in rows[:-4:-1])
        median = statistics.median(figure for figure, _ in rows)
        print(f"past the limit on {kind}, {len(rows)} scripts: median {median:.1f}{unit}; most {worst}")


def print_cost_of_limits() -> None:
    ratios = []
    for script in sorted((BENCH / "programs").glob("*.py")):
        turns = [[seconds_of(BUILD / "imugi", *options, script) for options in ((), LIMITS)] for _ in range(3)]
        ratios.append(min(limited for _, limited in turns) / min(plain for plain, _ in turns))
    print(f"time with all three limits set, over {len(ratios)} programs: {statistics.geometric_mean(ratios):.3f}x")


if __name__ == "__main__":
    print_costs()
    print_overshoot()
    print_cost_of_limits()
