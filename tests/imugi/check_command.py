from processes import run, write


def check(*paths, status):
    return run("-m", "imugi", "check", *paths, status=status)


FAULTS = """\
raise SystemExit("never run")
x is 5
if 'ok' is not x: pass
이름 = x is 2 ** 10
x is -1.5, x is (1, 'a'), x is b''
0 < x is 'py' + 'thon'
x is [], x is f'{y}'
last = items[len(items) - 1]
self.rows[len(self.rows) - 2] = items[len(items) - (k + 1)]
"""
EXPECTED = """\
2:1: `is` compares with the literal 5; use ==
3:4: `is not` compares with the literal 'ok'; use !=
4:6: `is` compares with the constant 1024, folded from `2 ** 10`; use ==
5:1: `is` compares with the literal -1.5; use ==
5:12: `is` compares with the literal (1, 'a'); use ==
5:27: `is` compares with the literal b''; use ==
6:5: `is` compares with the constant 'python', folded from `'py' + 'thon'`; use ==
7:1: `is` compares with the new object that `[]` makes; use ==
7:10: `is` compares with the new object that `f'{y}'` makes; use ==
8:8: `items[len(items) - 1]` reads the length and the item in two steps; use `items[-1]`
9:1: `self.rows[len(self.rows) - 2]` reads the length and the item in two steps; use `self.rows[-2]`
9:33: `items[len(items) - (k + 1)]` reads the length and the item in two steps; use `items[-(k + 1)]` if `k + 1` is \
above zero
"""


def expected(path):
    return "".join(f"{path}:{line}\n" for line in EXPECTED.splitlines())


write("project/faults.py", FAULTS)
write("project/clean.py", """
    x is None, x is not True, x is ..., x is y, x is (not 1), x == 5, x is f(1), x is y + 1, x is 1 / 0
    a[len(b) - 1], a[len(a) - 0], a[len(a) + 1], a[len(a) - -1], a[:len(a) - 1], f()[len(f()) - 1]
    def own(len): return a[len(a) - 1]
    # x is 5
""")
write("project/.hidden/skipped.py", "x is 5")
write("project/environment/pyvenv.cfg", "")
write("project/environment/skipped.py", "x is 5")
write("project/notes.txt", "x is 5")

done = check("project", "project/faults.py", status=1)
assert (done.stdout, done.stderr) == (expected("project/faults.py"), ""), done
assert check("project/clean.py", status=0).stdout == ""

for data in (b"\xef\xbb\xbf" + FAULTS.replace("\n", "\r\n").rstrip().encode(),
             FAULTS.replace('raise SystemExit("never run")', "# coding: euc-kr").encode("euc-kr")):
    with open("saved.py", "wb") as file:
        file.write(data)
    assert check("saved.py", status=1).stdout == expected("saved.py")

# A file that cannot be checked is named, and the others still are.
for data, words in [(None, "cannot read bad.py: No such file"), (b"x = (\n", "bad.py:1:5: SyntaxError"),
                    (b"x = 1\n\n\n'\xff'", "cannot parse bad.py"), (b"\0", "bad.py"), (b"# coding: hex\n", "bad.py"),
                    (b"x = " + b"-" * 100_000 + b"1", "bad.py")]:
    if data is not None:
        with open("bad.py", "wb") as file:
            file.write(data)
    done = check("bad.py", "project", status=2)
    assert done.stdout == expected("project/faults.py"), done
    assert words in done.stderr and "Traceback" not in done.stderr, done
assert "required: PATH" in check(status=2).stderr
