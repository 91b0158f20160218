"""Containers nested far too deeply raise RecursionError, and are freed, without overflowing the native stack."""
import collections
import functools
import itertools
import types

DEPTH = 200_000
LEAF = "leaf"  # Hashable, and enough of a mapping for a proxy.


def nest(wrap, innermost):
    for _ in range(DEPTH):
        innermost = wrap(innermost)
    return innermost


def overflows(action, *arguments):
    try:
        action(*arguments)
    except RecursionError:
        return True
    return False


for wrap in (lambda x: [x], lambda x: (x,), lambda x: {0: x}, lambda x: frozenset([x]), lambda x: slice(x),
             lambda x: collections.deque([x]), lambda x: types.SimpleNamespace(x=x), lambda x: list[x],
             lambda x: collections.OrderedDict(x=x), types.MappingProxyType):
    first, second = nest(wrap, LEAF), nest(wrap, LEAF)
    assert overflows(repr, first) and overflows(lambda: first == second), wrap

assert overflows(hash, nest(lambda x: (x,), 0))
for wrap in itertools.chain, itertools.cycle, lambda x: itertools.islice(x, None), itertools.zip_longest:
    assert overflows(next, nest(wrap, iter([0])))
assert overflows(nest(lambda f: functools.lru_cache(1)(f), int))
assert overflows(nest(lambda f: functools.partial(f.__call__), int))
