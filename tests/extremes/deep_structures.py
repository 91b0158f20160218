"""Whatever is done to a structure a million levels deep gives a value or an exception, and then it can be freed."""
import copy
import gc
import json
import marshal
import pickle
import sys
import threading

from extremes import IS_SANITIZED, check_each, ending

DEPTH = 50_000 if IS_SANITIZED else 1_000_000
SMALL_STACK = 32768  # The least that Python allows.

NAMES = vars(sys.modules.setdefault("parts", type(sys)("parts")))  # A module, so that its classes can be pickled.
exec("""
import collections, contextvars, functools, io, itertools, operator, types
from xml.etree import ElementTree
class Plain:
    def __init__(self, x): self.x = x
class Slotted:
    __slots__ = "x"
    def __init__(self, x): self.x = x
class Items(list): pass
def having(value, **attributes):
    for name, attribute in attributes.items(): setattr(value, name, attribute)
    return value
def element(child):
    parent = ElementTree.Element("a")
    parent.append(child)
    return parent
def delegating(inner): yield from inner
async def awaiting(inner): await inner
def closure(x): return lambda: x
frame = (lambda: __import__("sys")._getframe())()
""", NAMES)

ACTIONS = {
    "repr": repr, "hash": hash, "compare": lambda x: x == SECOND[0], "order": lambda x: x < SECOND[0],
    "copy": copy.deepcopy, "json": json.dumps, "pickle": pickle.dumps, "marshal": marshal.dumps,
    "next": next, "call": lambda x: x(), "send": lambda x: x.send(None), "len": len,
    "isinstance": lambda x: isinstance(0, x), "issubclass": lambda x: issubclass(int, x),
    "attribute": lambda x: x.absent, "bind": lambda x: x.__get__(0), "abstract": lambda x: x.__isabstractmethod__,
    "subscript": lambda x: x[int], "split": lambda x: x.split(KeyError), "walk": lambda x: sum(1 for _ in x.iter()),
    "constant": lambda x: hash(check.__code__.replace(co_consts=(x,))), "closed": lambda x: x.closed,
    "hint": lambda x: x.__length_hint__(), "str": str,
}
SECOND = []

# How to add a level, the innermost value, the actions that must overflow, and others.
STRUCTURES = [
    ("[x]", "0", "repr compare order copy json pickle", "marshal"),
    ("(x,)", "int", "repr compare order hash json pickle isinstance issubclass", "marshal constant"),
    ("{0: x}", "0", "repr compare json pickle", "marshal"),
    ("frozenset([x])", "0", "repr compare pickle", "hash marshal constant"),
    ("slice(x)", "0", "repr compare pickle", ""),
    ("Plain(x)", "0", "pickle", ""),
    ("Slotted(x)", "0", "pickle", ""),
    ("Items([x])", "0", "repr", ""),
    ("collections.deque([x])", "0", "repr compare pickle", ""),
    ("collections.OrderedDict(x=x)", "0", "repr compare json", ""),
    ("collections.defaultdict(None, x=x)", "0", "repr", ""),
    ("types.SimpleNamespace(x=x)", "0", "repr compare", ""),
    ("types.MappingProxyType(x)", "{}", "repr compare", "len subscript str"),
    ("types.CellType(x)", "0", "compare", "repr"),
    ("list[x]", "int", "repr compare hash", "subscript attribute"),
    ("types.GenericAlias(x, ())", "int", "repr compare hash", "call attribute"),
    ("types.MethodType(x, 0)", "int", "hash", "repr compare attribute"),
    ("staticmethod(x)", "int", "repr call", "abstract"),
    ("classmethod(x)", "int", "repr", "bind abstract"),
    ("property(x)", "int", "", "abstract"),
    ("x.__call__", "int", "call", "hash compare"),
    ("functools.partial(x.__call__)", "int", "call", "repr"),
    ("functools._lru_cache_wrapper(x, 1, False, None)", "int", "call", ""),
    ("operator.itemgetter(x)", "0", "repr", ""),
    ("operator.methodcaller('m', x)", "0", "repr", ""),
    ("closure(x)", "0", "", "call"),
    ("ValueError(x)", "0", "repr str pickle", ""),
    ("having(ValueError(), __context__=x)", "None", "", "repr"),
    ("ExceptionGroup('', [x])", "ValueError()", "repr split", ""),
    ("types.TracebackType(x, frame, 0, 0)", "None", "", "repr"),
    ("element(x)", "ElementTree.Element('a')", "copy", "walk"),
    ("memoryview(x)", "b''", "", "len hash"),
    ("delegating(x)", "iter([0])", "next", ""),
    ("itertools.repeat(x)", "0", "repr", ""),
    *((wrap, "iter([0])", "next", "") for wrap in (
        "map(id, x)", "filter(None, x)", "zip(x)", "enumerate(x)", "iter(x.__next__, 1)", "(item for item in x)",
        "itertools.chain(x)", "itertools.cycle(x)", "itertools.islice(x, None)", "itertools.zip_longest(x)",
        "itertools.accumulate(x)", "itertools.starmap(id, x)", "itertools.takewhile(id, x)", "itertools.groupby(x)",
        "itertools.dropwhile(id, x)", "itertools.filterfalse(id, x)", "itertools.compress(x, [1])",
        "itertools.pairwise(x)", "itertools.chain.from_iterable(x)")),
]


def in_small_thread(action):
    endings = []
    threading.stack_size(SMALL_STACK)
    thread = threading.Thread(target=lambda: endings.append(ending(action)))
    thread.start()
    thread.join()
    return endings[0]


def check(wrap, innermost, overflowing, others):
    def build():
        exec(f"def build(x):\n for _ in range({DEPTH}): x = {wrap}\n return x", NAMES)
        return NAMES["build"](eval(innermost, NAMES))

    gc.disable()
    first = [build()]
    SECOND.append(build() if "compare" in overflowing + others else None)
    gc.collect()
    for name in (overflowing + " " + others).split():
        action = ACTIONS[name]
        sys.setrecursionlimit(1000)
        # A sanitizer's structures are less deep, and some actions are bounded only by the stack.
        found = in_small_thread(lambda: action(first[0])) if IS_SANITIZED else ending(action, first[0])
        assert found == "RecursionError" or name in others, name
        sys.setrecursionlimit(2 ** 31 - 1)
        if name != "copy":  # Python code may really go that deep, which takes long.
            in_small_thread(lambda: action(first[0]))
            ending(action, first[0])
    assert in_small_thread(first.clear) == "value"
    SECOND.clear()


def check_descendants(change):
    class Shallow(type):
        def mro(cls):
            return [cls, object]

    root = leaf = Shallow("Root", (), {})
    for _ in range(5000):
        leaf = Shallow("Heir", (leaf,), {})
        hasattr(leaf, "absent")
    assert in_small_thread(lambda: exec(change, {"root": root})) in ("value", "RecursionError", "TypeError")


check_each(check, STRUCTURES, memory=2 << 30)
check_each(check_descendants, ["root.x = 1", "root.__add__ = int", "root.__bases__ = (type('Base', (), {}),)"])
