"""However a program ends, what it wrote is flushed; and what cannot be written is reported as by CPython."""
import os
import subprocess
import sys
from pathlib import Path

from extremes import IS_SANITIZED
from processes import CPYTHON

WRITING = """
import io, os, signal, sys, threading
class Holder: pass
cycle = Holder(); cycle.me, cycle.file = cycle, open("in_cycle", "w")
text, binary = open("text", "w"), open("binary", "wb")
def main():
    local = open("local", "w")
    for file in text, cycle.file, local, sys.stdout, sys.stderr: file.write("kept")
    binary.write(b"kept")
    {}
main()
"""
ENDINGS = [
    ("pass", [], 0), ("sys.exit(4)", [], 4), ("sys.exit('why')", [], 1), ("1 / 0", [], 1), ("main.f = local", [], 0),
    ("signal.raise_signal(signal.SIGINT)", [], -2), ("(f := lambda: f())()", [], 1), ("[0] * 2 ** 60", [], 1),
    ("threading.Thread(target=threading.Event().wait, daemon=True).start()", [], 0),
    ("while True: pass", ["--max-steps=1000000"], 3),
    ("while True: pass", ["--max-time=8" if IS_SANITIZED else "--max-time=2"], 3),
    ("while True: cycle.more = [cycle.__dict__.get('more')]", ["--max-memory=16M"], 3),
    ("threading.Thread(target=any, args=[iter(int, 1)]).start()", ["--max-steps=1000000"], 3),
]
for ending, options, status in ENDINGS:
    done = subprocess.run([sys.executable, *options, "-c", WRITING.format(ending)], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("kept")) == (status, "kept", 1), done
    for path in map(Path, ("text", "binary", "in_cycle", "local")):
        assert path.read_text() == "kept", (ending, path)
        path.unlink()


def full_disk():
    return open("/dev/full", "wb")


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return open(writing, "wb")


def report(program, source, open_output):
    with open_output() as output:
        done = subprocess.run([program, "-c", source], stdout=output, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


for source in ("print('a')", "print('a', flush=True)", "print('a' * 100_000)", "for n in range(9999): print(n)",
               "import sys; sys.stdout.buffer.write(b'a'); sys.exit(5)", "import os; os.write(1, b'a')",
               "import sys; print('a'); sys.stdout.close()", "print('a'); 1 / 0",
               "with open(1, 'w', closefd=False) as file: file.write('a')"):
    for open_output in full_disk, closed_pipe:
        ours, theirs = (report(program, source, open_output) for program in (sys.executable, CPYTHON))
        assert ours == theirs and "[Errno" in ours[1], (source, ours, theirs)
