# However a traced program ends, the result is clear and the page so far is kept.
import os

from processes import run, write
from traces import recording, trace


def ending(source, *options, status=0):
    done = trace(source, *options, status=status)
    data = recording()
    os.remove("page.html")
    assert done.stderr.endswith(f"imugi trace: wrote page.html. {data['ending']}\n"), done.stderr
    print(f"{len(data['steps'])} steps: {data['ending']}", *done.stdout.splitlines(), sep="\n  ")
    return done


ending("")
ending("import sys\nprint(sys.argv, __name__)", "--args", "-o", "이무기")
done = ending("x = 1\nprint(x / 0)", status=1)
assert done.stderr.startswith("Traceback") and done.stderr.count("File ") == 1
ending("raise SystemExit(3)", status=3)
ending("raise KeyboardInterrupt", status=130)
ending("import os\nos._exit(4)", status=4)
ending("import os, sys\nos.chdir('/')\nsys.stdout.close()")
ending("import os\nif os.fork() == 0: os._exit(9)\nprint(os.wait()[1] >> 8)")
ending("import sys\nsys.settrace(None)\nx = 1")
ending("import tracemalloc\nx = [1]\ntracemalloc.start()\ndel x\nprint('on')")

print("At the limit")
ending("try:\n    while True: pass\nfinally:\n    print('tidied')", "--max-steps", "50")
ending("while True:\n    try:\n        while True: pass\n    except:\n        pass", "--max-steps", "50")
ending("import threading\nthreading.Thread(target=threading.Event().wait).start()\nwhile 1: pass", "--max-steps", "50")
ending("n = 0\nwhile True: n += 1")

print("As at the prompt")
PAIRS = "a = 257\nb = 257\nprint(a is b)\na = 257; b = 257\na is b\n"
ending(PAIRS)
ending(PAIRS, "--prompt")
ending("from __future__ import annotations\n@id\ndef f(x: y):\n\n    pass\n# Last\n", "--prompt")
done = ending("1 / 0\n'goes on'", "--prompt", status=1)
assert "line 1" in done.stderr and done.stderr.count("File ") == 1

# A file as an editor saves it gives the same page.
trace("word = 'é'\nprint(word)\n")
clean = recording()
for data in ("\ufeffword = 'é'\r\nprint(word)".encode(), "word = 'é'\rprint(word)\r".encode()):
    with open("program.py", "wb") as file:
        file.write(data)
    run("-m", "imugi", "trace", "program.py")
    assert all(recording("trace.html")[part] == clean[part] for part in ("lines", "codes", "pictures"))

print("Refused")
write("broken.py", "x = (\n")
write("program.py", "print('ran')\n")
write("kept.html", "earlier")
for words in (["missing.py", "-o", "kept.html"], ["broken.py", "-o", "kept.html"], ["."], [],
              ["program.py", "-o", "no/folder.html"], ["program.py", "-o", "./program.py"],
              ["program.py", "--max-steps", "0"], ["program.py", "--max-steps", "many"]):
    done = run("-m", "imugi", "trace", *words, status=2)
    assert done.stdout == ""
    print(done.stderr.splitlines()[-1])
with open("kept.html") as page, open("program.py") as program:
    assert (page.read(), program.read()) == ("earlier", "print('ran')\n")
