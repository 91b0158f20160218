import codeop
import warnings

PLAIN = "if 1:\n\tx = '''\u00e9\n'''\n"
for source in (
    PLAIN.encode(),
    PLAIN.encode("utf-8-sig"),
    PLAIN.replace("\n", "\r\n").encode(),
    PLAIN.replace("\n", "\r").encode(),
    PLAIN.rstrip().encode(),
    ("\f" + PLAIN).encode(),
    ("# coding: latin-1\n" + PLAIN).encode("latin-1"),
    ("#!/bin/imugi\n# -*- coding: cp850 -*-\n" + PLAIN).encode("cp850"),
    "# coding: cp850\n" + PLAIN,
):
    names = {}
    exec(source, names)
    assert names["x"] == "\u00e9\n", source

for source in (b"x = '\xe9'", b"# coding: nothing\n", b"\xef\xbb\xbf# coding: latin-1\n",
               b"# coding: ascii\n'\xe9'", "a\0"):
    try:
        exec(source)
    except (SyntaxError, ValueError) as error:
        print(type(error).__name__, error)

for source in ("x = 1", "if x:", "if x:\n  y", "if x:\n  y\n", "(1,", "'''a", "x = \\", "", "@a", "def f(",
               "try:\n  a\n"):
    print(ascii(source), "is", "unfinished" if codeop.compile_command(source) is None else "complete")

try:
    codeop.compile_command("if x:\n    y\n  ")
except IndentationError as error:
    print(error.msg)

for source in ("x is 1", "assert (a, b)", "(1, 2)(3)", "[1]['a']", "None[0]", "'\\d'", "1if x else 2"):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        compile(source, "<source>", "exec")
    print([(warning.category.__name__, str(warning.message), warning.lineno) for warning in caught])

for source in ("-" * 100_000 + "x", "x" + ".a" * 100_000, "(" * 1000, "x" + "+x" * 100_000, "lambda:" * 100_000 + "0"):
    try:
        compile(source, "<source>", "eval")
    except (RecursionError, MemoryError, SyntaxError) as error:
        print(type(error).__name__)
