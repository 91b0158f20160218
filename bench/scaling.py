"""How time and memory grow when a job is made ten times as large. With arguments, runs one job at one size."""

import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path


def build_containers(size: int) -> object:
    items = [(n, str(n)) for n in range(size)]
    return dict(items), set(items)


def append_to_a_string(size: int) -> object:
    text = ""
    for _ in range(size):
        text += "some more"
    return text


def collect_with_live_objects(size: int) -> object:
    live = [[n] for n in range(size)]
    for _ in range(size):
        cycle: list[object] = []
        cycle.append(cycle)
    gc.collect()
    return live


def compile_a_long_file(size: int) -> object:
    functions = (f"def f{n}(x):\n    return x + {n} if x else 'a{n}'\nv{n} = f{n}({n})\n" for n in range(size))
    code = compile("".join(functions), "long", "exec")
    exec(code, {})
    return code


def compare_interned_strings(size: int) -> object:
    """The size is their length, which should make no difference."""
    same, twin, other = (sys.intern("a" * size + end) for end in "xxy")
    return sum(same == twin and same != other for _ in range(3_000_000))


JOBS: dict[Callable[[int], object], int] = {
    build_containers: 300_000,
    append_to_a_string: 2_000_000,
    collect_with_live_objects: 500_000,
    compile_a_long_file: 5_000,
    compare_interned_strings: 10_000,
}


def time_and_memory(job: str, size: int) -> tuple[float, int]:
    from measuring import measure  # Only here, so that a job's own process stays small.

    runs = [measure(sys.executable, Path(__file__).resolve(), job, str(size)) for _ in range(2)]
    return min(float(run.output) for run in runs), runs[0].peak_kib


if len(sys.argv) > 2:
    start = time.perf_counter()
    globals()[sys.argv[-2]](int(sys.argv[-1]))
    print(time.perf_counter() - start)
else:
    print("| at ten times the size | from | time | peak memory |\n|---|--:|--:|--:|")
    for job, size in JOBS.items():
        (seconds, kib), (more_seconds, more_kib) = (time_and_memory(job.__name__, n) for n in (size, size * 10))
        title = job.__name__.replace("_", " ")
        print(f"| {title} | {size:,} | {more_seconds / seconds:.1f}x | {more_kib / kib:.1f}x |")
