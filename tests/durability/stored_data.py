"""What each release has stored still opens. `imugi stored_data.py FOLDER` stores it for a new one."""
import collections
import datetime
import decimal
import fractions
import importlib.machinery
import marshal
import pickle
import py_compile
import re
import sys
import types
from array import array
from pathlib import Path

STORED = Path(__file__).parent / "stored"
# Releases have stored these, so they must stay as they are.
PLAIN = [None, True, ..., 0, -2 ** 200, 2 ** 31, 1.5, float("inf"), 2j, "ascii", "한글 \U0001f375 \ud800", b"\0\xff",
         (1, (2,)), {"a": [1]}, {1, 2}, frozenset("ab")]
RICH = [*PLAIN, bytearray(b"x"), range(1, 9, 2), slice(1, 2), len, KeyError, array("i", [1, -2]),
        re.compile("a+", re.I), collections.OrderedDict(b=1, a=2), collections.deque([1], 5),
        collections.defaultdict(list, a=[1]), collections.Counter("aab"), decimal.Decimal("1.10"),
        fractions.Fraction(1, 3), types.SimpleNamespace(a=1),
        datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.timezone.utc), datetime.timedelta(3, 4), list[int]]
ITERABLES = [range(3, 9, 2), [1, 2], (1, 2), "ab", b"ab", {"a": 1}]
PROGRAM = """
class Scaled:
    def __init__(self, factor): self.factor = factor
    def __call__(self, *values, start=0):
        try: return sum((value * self.factor for value in values), start)
        except TypeError as error: return f"{type(error).__name__:>10}"
def kind(value):
    match value:
        case [first, *_] if first in {1, 2}: return "list"
        case Scaled(factor=2): return "double"
result = Scaled(2)(1, 2, start=1), Scaled(2)(None), kind([1]), kind(Scaled(2)), kind(0)
"""


def store(folder):
    folder.mkdir()
    cycle = [RICH, list(map(iter, ITERABLES))]
    cycle.append(cycle)
    (folder / "pickles").write_bytes(b"".join(pickle.dumps(cycle, protocol) for protocol in range(6)))
    (folder / "marshalled").write_bytes(b"".join(marshal.dumps(PLAIN, version) for version in range(5)))
    (source := folder / "program.py").write_text(PROGRAM)
    py_compile.compile(source, folder / "program.pyc", "program.py",
                       invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    source.unlink()


def check(folder):
    with open(folder / "pickles", "rb") as file:
        for _ in range(6):
            values, iterators, cycle = pickle.load(file)
            assert values == RICH and list(map(type, values)) == list(map(type, RICH)) and cycle[0] is values
            assert list(map(list, iterators)) == list(map(list, ITERABLES))
    with open(folder / "marshalled", "rb") as file:
        assert [marshal.load(file) for _ in range(5)] == [PLAIN] * 5
    names = {}
    exec(importlib.machinery.SourcelessFileLoader("program", str(folder / "program.pyc")).get_code("program"), names)
    assert names["result"] == (7, " TypeError", "list", "double", None)


if len(sys.argv) > 1:
    store(Path(sys.argv[1]))
else:
    store(Path("today"))
    releases = list(STORED.iterdir())
    assert releases
    for release in Path("today"), *releases:
        check(release)
