"""Run lists of test modules through run_module.py, one process at a time.

Usage: python3 run_lists.py [--cpython-only] [--timeout S] INTERP OUT_DIR LIST...

Run this with any working Python. Writes OUT_DIR/MODULE.tsv (results),
OUT_DIR/MODULE.log (output) and OUT_DIR/summary.tsv. Each module gets an empty
folder, no input, no terminal and a time limit. When run as root it also runs
as `nobody`, with no network and no view of other processes; INTERP and this
folder must then be readable by everyone.
"""

import argparse
import collections
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import TextIO

RUNNER = Path(__file__).resolve().with_name("run_module.py")
NOBODY = 65534
# `timeout` is there to be process 1, which treats signals differently.
ISOLATE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child",
           "timeout", "--foreground", "0",
           "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def run_isolated(command: list[str], folder: str, log: TextIO, options: argparse.Namespace) -> int | str:
    """Return the exit status, or "timeout"."""
    if os.geteuid() == 0:
        os.chown(folder, NOBODY, NOBODY)
        command = ISOLATE + command
    env = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": folder, "TMPDIR": folder}
    process = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL,
                               stdout=log, stderr=log, start_new_session=True)
    try:
        return process.wait(options.timeout)
    except subprocess.TimeoutExpired:
        return "timeout"
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def run_module(module: str, options: argparse.Namespace) -> tuple[int, int, int, str, int | str]:
    flags = ["--cpython-only"] if options.cpython_only else []
    with (tempfile.TemporaryDirectory() as folder,
          open(options.out / f"{module}.log", "w") as log):
        results = Path(folder, ".results")
        command = [*shlex.split(options.interp), str(RUNNER), *flags, module, str(results)]
        start = time.monotonic()
        status = run_isolated(command, folder, log, options)
        seconds = time.monotonic() - start
        results.touch()
        shutil.copyfile(results, options.out / f"{module}.tsv")
        counts = collections.Counter(line[:4] for line in results.read_text().splitlines())
    return counts["pass"], counts["fail"], counts["skip"], f"{seconds:.2f}", status


def link_suite(options: argparse.Namespace) -> None:
    """Imugi's copy of the library leaves the suite out, and tests' child processes look for it only there."""
    command = [*shlex.split(options.interp), "-c", "import os; print(os.path.dirname(os.__file__), end='')"]
    link = Path(subprocess.check_output(command, text=True), "test")
    if not link.exists():
        link.symlink_to(options.suite.resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpython-only", action="store_true")
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--suite", type=Path, default="/usr/lib/python3.11/test", help="CPython 3.11's `test` package")
    parser.add_argument("interp", help="absolute path, with options if any")
    parser.add_argument("out", type=Path)
    parser.add_argument("lists", type=Path, nargs="+")
    options = parser.parse_args()
    if not (options.suite / "test_grammar.py").exists():
        parser.error(f"{options.suite} does not hold the suite (Debian: libpython3.11-testsuite)")
    options.out.mkdir(parents=True, exist_ok=True)
    link_suite(options)
    with open(options.out / "summary.tsv", "w", buffering=1) as summary:
        print("module\tlist\tpass\tfail\tskip\tseconds\texit", file=summary)
        for path in options.lists:
            for module in path.read_text().split():
                print(module, path.stem, *run_module(module, options), sep="\t", file=summary)


if __name__ == "__main__":
    main()
