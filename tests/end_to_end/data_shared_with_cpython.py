# Each interpreter reads what the other wrote.
import collections
import datetime
import dbm.ndbm
import decimal
import fractions
import marshal
import os
import pickle
import sqlite3
import sys

from processes import CPYTHON, run

Order = collections.namedtuple("Order", "item count")
PLAIN = [None, True, ..., -2 ** 200, 2 ** 31, 1.5, float("inf"), 2j, "ascii", "한글 \U0001f375 \ud800", b"\0\xff",
         (1, (2,)), {"a": [1]}, {1, 2}, frozenset("ab")]
RICH = PLAIN + [Order("tea", 3), bytearray(b"x"), range(1, 9, 2), collections.OrderedDict(b=1, a=2), len, KeyError,
                collections.deque([1], 5), decimal.Decimal("1.10"), fractions.Fraction(1, 3),
                datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.timezone.utc), datetime.timedelta(3, 4)]
ROWS = [(1, "녹차", 2.5, b"\0\1"), (2 ** 63 - 1, "", -0.125, None)]
SOURCE = "def total(n):\n  try:\n    return sum(i * n for i in range(n))\n  except TypeError:\n    return -1"


def save():
    cycle = [RICH]
    cycle.append(cycle)
    with open("pickles", "wb") as file:
        for protocol in range(6):
            pickle.dump(cycle, file, protocol)
    with open("marshalled", "wb") as file:
        for version in range(5):
            marshal.dump((PLAIN, compile(SOURCE, "<shared>", "exec")), file, version)
    with sqlite3.connect("shop.db") as database:
        database.execute("create table stock(number integer primary key, name text, price real, picture blob)")
        database.executemany("insert into stock values (?, ?, ?, ?)", ROWS)
    with dbm.ndbm.open("prices", "n") as prices:
        prices["녹차"] = "2.5"


def check():
    with open("pickles", "rb") as file:
        for _ in range(6):
            cycle = pickle.load(file)
            assert cycle[0] == RICH and cycle[1] is cycle and list(map(type, cycle[0])) == list(map(type, RICH))
    with open("marshalled", "rb") as file:
        for _ in range(5):
            (values, code), namespace = marshal.load(file), {}
            exec(code, namespace)
            assert values == PLAIN and namespace["total"](4) == 24 and namespace["total"]("4") == -1
    assert sqlite3.connect("shop.db").execute("select * from stock order by number").fetchall() == ROWS
    with dbm.ndbm.open("prices") as prices:
        assert dict(prices) == {"녹차".encode(): b"2.5"}


if len(sys.argv) > 1:
    globals()[sys.argv[1]]()
else:
    for folder, writer, reader in ("in", CPYTHON, sys.executable), ("out", sys.executable, CPYTHON):
        os.mkdir(folder)
        os.chdir(folder)
        run("-B", __file__, "save", program=writer)
        run("-B", __file__, "check", program=reader)
