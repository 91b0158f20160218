#!/usr/bin/env python3
"""Runs libFuzzer on each parser. The inputs that it keeps, its logs and its findings go to BUILD/fuzz."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import make_seeds


def fuzz(build: Path, name: str, seeds: set[bytes], seconds: int) -> bool:
    corpus, log = build / "fuzz" / name, build / "fuzz" / f"{name}.log"
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for seed in seeds:
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    # Objects live on from one input to the next, which libFuzzer would take for leaks.
    command = [str(build / "imugi-fuzz"), str(corpus), f"-max_total_time={seconds}", "-max_len=1500", "-timeout=30",
               "-detect_leaks=0", "-rss_limit_mb=4096", f"-artifact_prefix={corpus}-"]
    with open(log, "w") as output:
        status = subprocess.run(command, stdout=output, stderr=output, env=os.environ | {"IMUGI_FUZZ_TARGET": name})
    ending = re.findall(r"Done \d+ runs.*|Test unit written to.*", log.read_text(errors="replace"))
    print(f"{name}: {' '.join(ending)}" + (f"; see {log}" if status.returncode else ""), flush=True)
    return status.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="those of targets.py to run (default: all)")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build-fuzz")
    parser.add_argument("--seconds", type=int, default=900, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets to run at once")
    options = parser.parse_args()
    seeds = make_seeds()
    if unknown := set(options.targets) - set(seeds):
        parser.error(f"there is no target {min(unknown)}; choose from {', '.join(seeds)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(options.build, name, seeds[name], options.seconds),
                               options.targets or seeds))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
