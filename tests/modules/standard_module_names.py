# Every standard module imports, unless docs/compatibility.md lists it as absent.
import importlib
import pathlib
import re
import sys
import warnings

from processes import CPYTHON, run

names = set(run("-c", "import sys; print(*sys.stdlib_module_names)", program=CPYTHON).stdout.split())
assert sys.stdlib_module_names == names, sys.stdlib_module_names ^ names

page = (pathlib.Path(__file__).parents[2] / "docs/compatibility.md").read_text("utf-8")
section = page.partition("## Absent modules")[2].partition("\n## ")[0]
listed = {name for cell in re.findall(r"(?m)^\|(.*?)\|", section) for name in re.findall(r"`(\w+)`", cell)}
assert listed <= names, listed - names

warnings.simplefilter("ignore", DeprecationWarning)
absent = set()
for name in sorted(names - {"antigravity", "this"}):  # These two act when imported.
    try:
        importlib.import_module(name)
    except ImportError:
        absent.add(name)
assert absent <= listed, f"not listed: {sorted(absent - listed)}"
