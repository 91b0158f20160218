"""A limit ends the program with its traceback, a last line that names it, and status 3. --sandbox denies the rest."""
import os
import subprocess
import sys
from pathlib import Path


def run(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def stopped(limit, *arguments):
    result = run(*arguments)
    lines = result.stderr.splitlines()
    assert (result.returncode, lines[-1:]) == (3, [f"LimitError: the program reached its limit on {limit}"]), result
    return result


SPIN = "def spin(*_):\n    while True: pass\n"
Path("spin.py").write_text(f"kept = open('log.txt', 'w')\nkept.write('saved')\nprint('began')\n{SPIN}spin()\n")
for limit, option in ("steps", "--max-steps=100000"), ("time", "--max-time=0.5"):
    result = stopped(limit, option, "spin.py")
    assert result.stdout == "began\n" and Path("log.txt").read_text() == "saved"
    assert result.stderr.startswith("Traceback (most recent call last):\n"), result.stderr
    assert "line 5, in spin\n    while True: pass\n" in result.stderr, result.stderr
    for ending in ("import atexit; atexit.register(spin)", "kept = type('Lingering', (), {'__del__': spin})()",
                   "import threading; threading.Thread(target=spin).start()",
                   "import sys; sys.excepthook = spin; 1 / 0"):
        stopped(limit, option, "-c", SPIN + ending)

stopped("memory", "--max-memory=16M", "-c", "items = []\nwhile True: items.append([])")
stopped("memory", "--max-memory=16MiB", "-c", "import mmap; mmap.mmap(-1, 1 << 30)")
stopped("memory", "--max-memory=1k", "-c", "pass")
os.mkfifo("fifo")
for wait in ("open('fifo')", "import signal; signal.pause()", "import os; os.system('exec sleep 2 >&- 2>&-')",
             "import sqlite3; sqlite3.connect('').execute("
             "'with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n')"):
    stopped("time", "--max-time=0.5", "-c", wait)

assert run("--max-memory=1G", "--max-steps=1e6", "--max-time=60", "-c", "print(6 * 7); exit(5)").returncode == 5
counting = "for n, _ in enumerate(iter(int, 1)): print(n, *{'a', 'b', 'c'})"
assert len({stopped("steps", "--max-steps=5000", "-c", counting).stdout for _ in range(3)}) == 1
for option in ("--max-memory=lots", "--max-steps=0", "--max-time=-1", "--max-time=1s", "--allow=all",
               "--allow-read=none"):
    result = run(option, "-c", "print('ran')")
    assert result.returncode == 2 and not result.stdout and option.partition("=")[0] in result.stderr, result

Path("data").mkdir()
Path("data/in.txt").write_text("input")
Path("copy.py").write_text("import sys\ntext = open('data/in.txt').read()\nopen('data/out.txt', 'w').write(text)\n")
result = run("--sandbox", "copy.py")
assert result.returncode == 1 and result.stderr.endswith("PermissionError: [Errno 13] Not granted: 'data/in.txt'\n")
assert "text = open" in result.stderr
assert run("--allow-read=data", "copy.py").stderr.endswith("Not granted: 'data/out.txt'\n")
assert run("--allow-write=data", "copy.py").returncode == 0 and Path("data/out.txt").read_text() == "input"
showing = "import os; print(input(), os.getenv('HOME'))"
assert run("--sandbox", "-c", showing, input="typed").stdout == "typed None\n"
assert run("--allow=network,environment", "-c", showing, input="typed").stdout == f"typed {os.environ['HOME']}\n"
binding = "import socket; socket.socket(socket.AF_UNIX).bind('data/socket')"
assert run("--allow=network", "-c", binding).stderr.endswith("Not granted: 'data/socket'\n")
assert run("--allow=network", "--allow-write=data", "-c", binding).returncode == 0 and Path("data/socket").is_socket()
