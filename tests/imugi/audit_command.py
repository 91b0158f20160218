import json
import os

from processes import run, write


def audit(*arguments, status):
    return run("-m", "imugi", "audit", *arguments, status=status)


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


FAULT = "크기 = 3\nresult = len('abc') is not 크기\n"
write("app.py", FAULT + "import sys\nprint(sys.argv, __name__, result)\n")
text = audit("app.py", "--json", "-o", status=1).stdout
assert text.startswith("['app.py', '--json', '-o'] __main__ False\napp.py:2:10: an identity test on equal values "
                       "worked by accident\n  source: len('abc') is not 크기\n  values: 3 and 3\n  count:  1 "), text
assert "reason: small-int" in text and text.endswith("use != instead of `is not`\n\n1 finding. The program finished.\n")

# JSON on standard output stands alone.
done = audit("--json", "app.py", status=1)
(finding,) = json.loads(done.stdout)["findings"]
assert "__main__" in done.stderr and (finding["values"], finding["same"], finding["different"]) == (["3", "3"], 1, 0)
assert audit("-o", "report.txt", "-m", "app", status=1).stdout.endswith("__main__ False\n")
assert read("report.txt") == text.partition("\n")[2]

with open("saved.py", "wb") as file:
    file.write(b"\xef\xbb\xbf" + FAULT.replace("\n", "\r\n").rstrip().encode())
assert json.loads(audit("--json", "saved.py", status=1).stdout)["findings"] == [{**finding, "file": "saved.py"}]

# However the program ends, the report so far is kept.
for ending, status, words in [
    ("1 / 0", 1, "raised ZeroDivisionError: division by zero"),
    ("raise KeyboardInterrupt", 130, "raised KeyboardInterrupt"),
    ("raise SystemExit(3)", 3, "exited with status 3"),
    ("raise SystemExit('no')", 1, "exited with status 1"),
    ("def f(): f()\nf()", 1, "raised RecursionError: maximum recursion depth exceeded"),
    ("import os, sys\nos.chdir('/')\nsys.stdout.close()\nsys.stdout = None", 0, "finished"),
    ("import os\nif os.fork(): os.wait()", 0, "finished"),
]:
    write("ends.py", FAULT + ending)
    audit("-o", "report.txt", "ends.py", status=1)
    assert read("report.txt").count("ends.py:2:10") == 1, ending
    assert read("report.txt").endswith(f"1 finding. The program {words}.\n"), ending
    write("ends.py", ending)
    done = audit("ends.py", status=status)
    assert done.stdout == f"No findings. The program {words}.\n" and "_program.py" not in done.stderr

kept = read("report.txt")
write("broken.py", "x = (\n")
for arguments, words in [
    ([], "required: PROGRAM"),
    (["--wrong", "app.py"], "unrecognized arguments: --wrong"),
    (["-o", "report.txt", "missing.py"], "cannot read missing.py: No such file or directory"),
    (["-o", "report.txt", "broken.py"], "broken.py:1:5: SyntaxError"),
    (["-m", "missing"], "cannot run missing"),
    (["."], "cannot read .: Is a directory"),
    (["-o", "nowhere/report.txt", "app.py"], "nowhere/report.txt: No such file or directory"),
    (["-o", "app.py", "app.py"], "would overwrite the program"),
]:
    done = audit(*arguments, status=2)
    assert words in done.stderr and "Traceback" not in done.stderr and not done.stdout, done
assert read("report.txt") == kept and read("app.py").startswith(FAULT)
assert "COMMAND" in run("-m", "imugi", status=2).stderr and "invalid choice" in run("-m", "imugi", "x", status=2).stderr

# The library is watched on request, even what was running before the program.
write("library.py", "import copy\ncopy.deepcopy((1, 2))\n")
audit("library.py", status=0)
assert "copy.py" in audit("--stdlib", "library.py", status=1).stdout

# Watching changes no count or lifetime.
write("lifetimes.py", """
    import sys, weakref
    class Thing: pass
    thing = Thing()
    watch, pair, number = weakref.ref(thing), (thing, 1), int('1000')
    pair is (thing, 1), number is number
    del thing, pair
    print(watch(), sys.getrefcount(number))
""")
assert audit("lifetimes.py", status=1).stdout.startswith("None 2\n")

write("evaluates.py", "a, b = int('1000'), int('1000')\nfor _ in range(20_000): eval('a is b')\n")
(finding,) = json.loads(audit("--json", "evaluates.py", status=1).stdout)["findings"]
assert (finding["file"], finding["line"], finding["different"]) == ("<string>", 1, 20_000)

write("suite/test_sizes.py", "def test_size():\n    size = 2\n    assert len('ab') is size\n")
audit("--json", "-o", "report.json", "-m", "pytest", "-q", "-p", "no:cacheprovider", "suite", status=1)
report = json.loads(read("report.json"))
assert [(f["file"], f["line"]) for f in report["findings"]] == [(os.path.join("suite", "test_sizes.py"), 3)], report
assert report["program"]["status"] == 0
audit("--exclude", "suite", "suite/../app.py", status=1)
audit("--exclude", ".", "app.py", status=0)
