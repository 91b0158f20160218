"""A file that is only reachable from a cycle loses nothing, whether the collector or the exit ends it.

CPython passes this only when its collector happens to meet the objects in a lucky order.
"""
import gzip
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import gzip
plain, packed = open("plain.txt", "w"), gzip.open("packed.gz", "wt")
plain.write("saved"), packed.write("saved")
class Farewell:
    def __del__(self): self.file.write(" and more")
last = Farewell()
last.file = plain
"""

for source in PROGRAM, f"import gc; exec({PROGRAM!r}, {{}}); gc.collect(); import os; os._exit(0)":
    subprocess.run([sys.executable, "-c", source], check=True)
    assert Path("plain.txt").read_text() == "saved and more"
    assert gzip.decompress(Path("packed.gz").read_bytes()) == b"saved"
