"""When the system refuses memory, a program gets MemoryError, can handle it, and goes on once it has let go."""
import sys

from extremes import IS_SANITIZED, check_each
from processes import run

PROGRAM = """
import collections, gc, io, itertools, resource, sys
class Node:
    def __init__(self, link): self.link = link
    def __del__(self): pass
def recurse(): recurse()
def suspended(): yield
sys.setrecursionlimit(2 ** 31 - 1)
def fill(kept):
    x = None
    for n in itertools.count(): {}
with open("/proc/self/statm") as file:
    cap = int(file.read().split()[0]) * resource.getpagesize() + (64 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for _ in range(2):
    try:
        fill({{}})
    except MemoryError:
        try:  # Each of these is made on first use, and here there is no memory for it.
            dir(memoryview), dir(itertools.groupby), ExceptionGroup, UnicodeTranslateError.start
            compile("x", "", "eval")
        except MemoryError:
            pass
while gc.collect(): pass
import fractions
print(fractions.Fraction(2, 4))
"""
FILLERS = [
    "x = [x]", "x = x, n * 1.5", "x = Node(x)", "kept[n] = None", "kept[str(n)] = {n}", "x = x, 'a' * (n % 5000)",
    "x = x, sys.intern(f'name{n}')", "x = x, type('C', (), {})", "x = x, compile(f'f({n})', '', 'eval')",
    "x = x, suspended()", "x = (x or 1) << 10 ** 6", "x = (x or 'a') * 2", "recurse()",
    "x = x, eval('lambda: [n for n in range(9)]'); x[1]()", "node = Node(None); node.link = node; x = x, node",
    "kept.setdefault(0, io.StringIO()).write('a' * 999)", "kept.setdefault(0, collections.deque()).append(n)",
]


def check(filler):
    assert run("-c", PROGRAM.format(filler)).stdout == "1/2\n"


if IS_SANITIZED:  # It cannot work under a cap on the address space.
    sys.exit()
check_each(check, FILLERS)
