"""Each program marks its faults with `# FAULT reason count`. The audit must report those lines and no others."""

import json
import re

from processes import run, write

PROGRAMS = [
    "items, size = [1, 2, 3], 3\nlen(items) is size  # FAULT small-int 1",
    "items, size = [0] * 300, 300\nlen(items) is size  # FAULT made-at-run-time 1",
    "def full(items, size):\n    return len(items) is size  # FAULT made-at-run-time 300\n"
    "for n in range(300): full([0] * n, n)",
    "i, end = 0, 10\nwhile i is not end:  # FAULT small-int 1\n    i += 1",
    "status = 'ok'\nif status is 'ok':  # FAULT interned 1\n    pass",
    "word, OK = 'OK'.lower(), 'ok'\nword is OK  # FAULT made-at-run-time 1",
    "a = 'not found'\nb = 'not found'\na is b  # FAULT shared-constant 1",
    "limit = 1000\nlimit is eval('1000')  # FAULT separate-constants 1",
    "def blank(line, empty=''):\n    return line.strip() is empty  # FAULT singleton 2\n"
    "blank(' '), blank('x'), blank('')",
    "comma = ','\n[c for c in 'a,b,c' if c is not comma]  # FAULT singleton 2",
    "half = 0.5\n1 / len('ab') is half  # FAULT made-at-run-time 1",
    "one, real = 1, 1.0\none is real  # FAULT separate-constants 1",
    "z = 2j\ncomplex(0, 2) is z  # FAULT made-at-run-time 1",
    "magic = b'GIF8'\nb'GIF89a'[:4] is magic  # FAULT made-at-run-time 1",
    "origin, x = (0, 0), 0\n(x, x) is origin  # FAULT made-at-run-time 1",
    "nothing = ()\ndef f(*args):\n    return args is nothing  # FAULT singleton 1\nf(), f(1)",
    "key = object()\n(key, [1], 'a b') is (key, [1], ' '.join('ab'))  # FAULT made-at-run-time 1",
    "import collections\nP = collections.namedtuple('P', 'x y')\nP(1, 2) is P(1, 2)  # FAULT made-at-run-time 1",
    "total = int('5000')\nsaved = total\nsaved is total  # FAULT alias 1",
    "big = 10 ** 5000\nbig + 1 - 1 is big  # FAULT made-at-run-time 1",
    "import json\ncode = 404\njson.loads('404') is code  # FAULT made-at-run-time 1",
    "a = b = c = 7\na is b is c  # FAULT small-int 2",
    "class Counter:\n    goal = 2\n    def done(self, n):\n        return n is self.goal  # FAULT small-int 1\n"
    "list(map(Counter().done, range(5)))",
    "def matches(goal):\n    for n in range(3):\n        yield n is goal  # FAULT small-int 1\nlist(matches(1))",
    "import asyncio\nasync def main(n):\n    return await asyncio.sleep(0, 3) is n  # FAULT small-int 1\n"
    "asyncio.run(main(3))",
    "import threading, time\ndef late(a, b):\n    time.sleep(0.05)\n    a is b  # FAULT small-int 1\n"
    "threading.Thread(target=late, args=(1, 1)).start()",
    "import atexit\natexit.register(lambda a, b: a is b, 2, 2)  # FAULT small-int 1",
    "import sys\ndef trace(*event): return trace\ndef f(a, b):\n    return a is b  # FAULT small-int 2\n"
    "f(1, 1)\nsys.settrace(trace)\nf(1, 1)\nsys.settrace(None)",
    "이름 = '한글'\n'한글!'[:2] is 이름  # FAULT made-at-run-time 1",
    # None of these is an accident.
    """
    import enum, http, math, unittest
    class Colour(enum.IntEnum): RED = 1
    class Mode(str, enum.Enum): FAST = 'fast'
    class Pair(tuple, enum.Enum): ORIGIN = (0, 0)
    class Missing(str): pass
    class Loud:
        def __eq__(self, other): raise AssertionError
    MISSING, items, loop = object(), [1], []
    loop += [loop, loop]
    for a, b in [(None, None), (True, True), (1, True), (0, False), (..., ...), (MISSING, MISSING), (int, int),
                 (Colour.RED, Colour.RED), (Colour.RED, 1), (Mode.FAST, Mode.FAST), ('fast', Mode.FAST),
                 (Pair.ORIGIN, Pair.ORIGIN), (http.HTTPStatus.OK, 200), (Missing(), ''), (items, items), ([1], [1]),
                 (1, 2), ('a', b'a'), (math.nan, math.nan), ((Loud(),), (Loud(),)), ((loop,), ([loop, 1],))]:
        a is b, a is not b, a is None, a is True
    unittest.TestCase().assertIs(5, 5)
    """,
]

for number, text in enumerate(PROGRAMS):
    name = f"program_{number}.py"
    write(name, text)
    planted = [(name, line, match[1], int(match[2])) for line, source in enumerate(text.splitlines(), 1)
               if (match := re.search(r"# FAULT (\S+) (\d+)", source))]
    report = json.loads(run("-m", "imugi", "audit", "--json", name, status=1 if planted else 0).stdout)
    assert report["program"]["ending"] == "finished", (text, report)
    assert [(f["file"], f["line"], f["reason"], f["count"]) for f in report["findings"]] == planted, (text, report)
