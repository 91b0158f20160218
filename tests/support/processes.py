"""For tests that start the interpreter as a user would, or compare it with CPython."""

import os
import subprocess
import sys
import textwrap

CPYTHON = "/usr/bin/python3.11"


def run(*arguments, program=sys.executable, text="", status=0, **variables):
    done = subprocess.run([program, *arguments], input=text, capture_output=True, encoding="utf-8",
                          errors="backslashreplace", env={**os.environ, **variables})
    assert status in (done.returncode, None), (arguments, done.returncode, done.stdout, done.stderr)
    return done


def write(path, text):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(textwrap.dedent(text).lstrip("\n"))
