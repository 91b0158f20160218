import array
import ctypes
import sys
import weakref

from imugi import layout

number = 123456789101112131415
found = layout(number)
assert (found.address, found.type, found.size, found.bytes) == (id(number), int, 3, sys.getsizeof(number))
assert found.digits == (437976919, 87719511, 107)
assert "437976919 * 2**0 + 87719511 * 2**30 + 107 * 2**60" in repr(found)
assert [(layout(n).size, layout(n).digits) for n in (0, True, -1, 2 ** 30, -2 ** 60)] == \
    [(0, ()), (1, (1,)), (-1, (1,)), (2, (0, 1)), (-3, (0, 0, 1))]
huge = 7 ** 20000
assert sum(digit << 30 * place for place, digit in enumerate(layout(huge).digits)) == huge
assert len(repr(layout(huge)).splitlines()) < 20

# The offsets are where the values really lie.
for field in found.fields:
    if field.name.startswith(("digits", "size")):
        assert int.from_bytes(ctypes.string_at(found.address + field.offset, field.size), "little") == int(field.text)


def counts(argument):
    return layout(argument).refcount, layout(*[argument]).refcount


items = [1, 2]
assert layout(items).refcount == 1 and layout([]).refcount == 0 and counts(items) == (2, 2)
others = [items] * 3
assert layout(items).refcount == 4 == sys.getrefcount(items) - 1
assert layout(eval("'a b'")).refcount == 0 and eval("layout('a b')").refcount == 1

assert [layout(text).width for text in ("abc", "é!", "한글", "🐍")] == [1, 1, 2, 4]
text = "".join(["not ", "hashed"])
assert (layout(text).hash, layout(text).interned, layout(text).size) == (-1, False, 10)
assert hash(text) == layout(text).hash and layout("name").interned

items.append(3)
assert layout(items).size == 3 <= layout(items).capacity and layout(items).bytes == sys.getsizeof(items)
assert [field.text for field in layout(items).storage[:3]] == ["-> 1", "-> 2", "-> 3"]
assert layout(1.5).size is None and layout(1.5).bytes == 24 and "0x1.8" in repr(layout(1.5))
assert layout((1, 2, 3)).bytes == sys.getsizeof((1, 2, 3))
table = {"a": 1, "b": 2}
del table["a"]
texts = {field.name: field.text for field in layout(table).storage}
assert (texts["entries[0]"], texts["entries[1].key"], texts["entries[1].value"]) == ("deleted", "-> 'b'", "-> 2")
assert layout(bytearray(10000)).bytes > 10000 < layout(array.array("d", [0] * 2000)).bytes


class Point:
    def __init__(self):
        self.x, self.이름 = 1, "한글"

    def __repr__(self):
        raise AssertionError("layout() runs none of the program's code")

    __sizeof__ = __repr__


class Slotted:
    __slots__ = ("first", "unset")


point, slotted = Point(), Slotted()
slotted.first = point
assert {".x": "-> 1", ".이름": "-> '한글'"}.items() <= {f.name: f.text for f in layout(point).fields}.items()
assert [f.text for f in layout(slotted).fields[-2:]] == ["-> <Point object>", "null"]
rows = repr(layout(point)).splitlines()[2:-1]
assert len({len(row.rpartition("|")[0].encode("euc-kr")) for row in rows}) == 1, rows  # Two bytes for two cells.
vars(point)
assert layout(point).fields[-1].name == "__dict__"

watch, kept = weakref.ref(point), layout(point)
del point, slotted
assert watch() is None and kept.type is Point

subclassed = [type("Sub", (base,), {})(value) for base, value in
              [(int, 2 ** 40), (str, "한"), (tuple, "ab"), (float, 1), (list, "a"), (dict, table), (bytes, 3)]]
for anything in [None, 5, 1j, b"", "", (), {}, set(range(99)), Point, sys, len, counts, counts.__code__, iter([]),
                 (x for x in ()), sys._getframe(), ValueError(1), *subclassed]:
    found = layout(anything)
    assert found.type is type(anything) and 16 <= found.bytes <= found.allocated and repr(found), found
