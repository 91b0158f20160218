import os
import subprocess
import sys
import zipfile


def run(*arguments, text=""):
    done = subprocess.run([sys.executable, *arguments], input=text, capture_output=True, text=True)
    last_error = done.stderr.replace(os.getcwd(), "").replace(sys.executable, "").splitlines()[-1:]
    print(arguments, done.returncode, repr(done.stdout.replace(os.getcwd(), ".")), last_error)


SHOW = "import sys; print(__name__, sys.argv, sys.path[0])"
os.mkdir("folder")
for name in ("script.py", "folder/__main__.py"):
    with open(name, "w") as file:
        file.write(SHOW)
with zipfile.ZipFile("archive.zip", "w") as archive:
    archive.writestr("__main__.py", SHOW)
    archive.writestr("zipped.py", "print('from the archive')")

run("archive.zip")
run("-c", "import sys; sys.path.insert(0, 'archive.zip'); import zipped")
run("script.py", "-x", "a")
run("folder")
run("-m", "script", "-a")
run("-c", SHOW, "b")
run("-", "c", text=SHOW)
run("missing.py")
run("-m", "missing")
run("-c", "raise SystemExit(3)")
run("-c", "raise SystemExit('message')")
run("-c", "1 / 0")
run("-c", "1 +")
run("-c", "raise KeyboardInterrupt")
run("-c", "import atexit; atexit.register(print, 'last'); atexit.register(print, 'first')")
run("-OO", "-B", "-X", "a=b", "-c",
    "import sys; assert False; print(sys.flags.optimize, sys.dont_write_bytecode, sys._xoptions)")
run("-W", "error", "-c", "import warnings; warnings.warn('stop')")
run("-q", "-i", "-c", "x = 6", text="if x:\n  x * 7\n\n(1,\n\n 2)\n1 +\n_\n# comment\nraise SystemExit(4)\n")
assert subprocess.run([sys.executable, "-Z"], capture_output=True).returncode == 2
