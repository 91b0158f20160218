"""-X jit chooses the mode, and its report says what became of each hot function."""
import os

from compiling import report_of, run_in
from processes import run

PROGRAM = """
    import sys
    def cold(): pass
    def hot(n): return n + 1
    def nosy(): return sys._getframe().f_lineno
    def addressed(n): return id(n * 1000.5)
    cold()
    for n in range(300_000):
        hot(n), nosy(), addressed(n)
"""
report = report_of(PROGRAM)
assert "compiled hot" in report, report
assert "interpreted addressed: it takes the id() of numbers" in report, report
assert not any(" cold" in line for line in report), report
assert report_of(PROGRAM, "off") == []
assert run_in("on", PROGRAM).stderr == ""
assert "compiled twice" in report_of("def twice(): pass\ntwice(); twice()", "always")
assert "compiled twice" not in report_of("def twice(): pass\ntwice(); twice()")
assert "compiled twice" in run("-c", "def twice(): pass\ntwice(); twice()", IMUGI_JIT="stress:7,report").stderr

FICKLE = """
    names = [f"part{n}" for n in range(20)]
    globals().update(dict.fromkeys(names, 0))
    exec(f"def fickle(_): return {' + '.join(names)}")
    for name in names:
        list(map(fickle, range(5)))  # A caller in Python would inline it.
        globals()[name] = 1
"""
assert "interpreted fickle: what it assumed kept changing" in report_of(FICKLE, "always")

for word in "fast", "stress:", "stress:x", "":
    assert f"not '{word}'" in run_in(word, "pass", status=1).stderr

name = f"/tmp/perf-{run_in('perf', PROGRAM + '    import os; print(os.getpid())').stdout.strip()}.map"
with open(name) as file:
    entries = [line.split(" ", 2) for line in file.read().splitlines()]
os.remove(name)
assert any(int(start, 16) > 0 and int(size, 16) > 0 and title == "py::hot:<string>" for start, size, title in entries)
