# A generator that had no room to take its delegate's result still goes on in order.
import sys


def inner():
    yield 1


def outer(delegate):
    yield from delegate
    yield [2]
    yield [3]
    yield [4]


def throw_from_below(depth, generator):
    return throw_from_below(depth - 1, generator) if depth else generator.throw(StopIteration)


limit = sys.getrecursionlimit()
sys.setrecursionlimit(60)
for depth in range(30, 61):
    delegate = inner()
    generator = outer(delegate)
    next(generator)
    next(delegate, None)
    try:
        throw_from_below(depth, generator)
    except RecursionError:
        pass
    seen = []
    for item in generator:
        seen.append(item)
        break
    seen.extend(generator)
    assert seen in ([[2], [3], [4]], [[3], [4]], []), (depth, seen)
sys.setrecursionlimit(limit)
