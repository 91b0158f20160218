"""A module's source decides what it does, whatever has become of its cache."""
import importlib
import importlib.util
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import run

SOURCE = "def value():\n    return {}\n" + "".join(f"name{n} = 'text {n}'\n" for n in range(20))
source, cache = Path("cached.py"), Path(importlib.util.cache_from_source("cached.py"))
sys.path.insert(0, os.getcwd())


def imported():
    sys.modules.pop("cached", None)
    return importlib.import_module("cached").value()


def save(value, time):
    source.write_text(SOURCE.format(value))
    os.utime(source, (time, time))


save(1, 1000)
assert imported() == 1
whole = cache.read_bytes()

# Cut short, as by a full disk; or with its end never written, as after a loss of power. The second import mends it.
for length in range(len(whole)):
    for damaged in whole[:length], whole[:length].ljust(len(whole), b"\0"):
        if length < len(whole) - 300 or len(damaged) == length:
            cache.write_bytes(damaged)
            assert imported() == imported() == 1 and len(cache.read_bytes()) > len(whole) * 0.9, length

save(2, 2000)
assert imported() == 2
save(33, 2000)
assert imported() == 33

shutil.rmtree(cache.parent)
cache.parent.write_text("a file in the way")
assert imported() == 33
cache.parent.unlink()

IMPORTING = "import cached; print(cached.value())"
subprocess.run([sys.executable, "-c", IMPORTING], check=True, capture_output=True,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
assert run("-c", IMPORTING).stdout == "33\n"

# Root may write anywhere, so it gives up its rights first.
with tempfile.TemporaryDirectory(dir="/tmp") as folder:
    shutil.copy(source, folder)
    os.chmod(folder, 0o555)
    assert run("-c", f"import os, sys; sys.path[:] = [{folder!r}]; os.getuid() or os.setuid(65534)\n{IMPORTING}",
               ASAN_OPTIONS="detect_leaks=0").stdout == "33\n"
    assert os.listdir(folder) == [source.name]

RACING = """
import importlib.util, os, sys
for _ in range(200):
    import cached
    assert sys.modules.pop("cached").value() == 33
    try: os.unlink(cached.__cached__)
    except FileNotFoundError: pass
"""
racers = [subprocess.Popen([sys.executable, "-c", RACING]) for _ in range(3)]
assert [racer.wait() for racer in racers] == [0, 0, 0]
assert imported() == 33 and os.listdir(cache.parent) == [cache.name]
