"""Running a script in an interpreter, and reading its time and peak memory."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

# Settings such as PYTHONDONTWRITEBYTECODE would make one side compile its imports on every run.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "IMUGI"))}

# The process reports its own peak, because the figure that wait4() gives includes the parent's memory before exec.
# Debian's folder of packages goes last on the path, for peers that do not know it.
LAUNCHER = """
import sys
sys.path.append("/usr/lib/python3/dist-packages")
further_rounds = range(int(sys.argv.pop()) - 1)
with open(sys.argv[1], encoding="utf-8") as file:
    exec(compile(file.read(), sys.argv[1], "exec"))
for _ in further_rounds:
    main()
with open("/proc/self/status") as file:
    print(file.read().split("VmHWM:")[1].split()[0], file=sys.stderr)
"""


class Failed(Exception):
    pass


@dataclass(order=True)
class Measurement:
    seconds: float
    peak_kib: int
    output: str


def run(*command: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=ENVIRONMENT)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise Failed(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return seconds, done


def measure(interpreter: str, script: Path, *arguments: str, rounds: int = 1, jit: bool = True) -> Measurement:
    """With more than one round, the script's main() is called again."""
    options = () if jit else ("-X", "jit=off")
    seconds, done = run(interpreter, *options, "-c", LAUNCHER, str(script), *arguments, str(rounds))
    return Measurement(seconds, int(done.stderr.split()[-1]), done.stdout)
