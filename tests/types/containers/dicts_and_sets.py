from types import MappingProxyType  # noqa: F401

from transcript import transcribe

transcribe(r"""
d = dict([(1, 2), "ab"], c=3)
d, d.get(5), d.setdefault(5, []), d.pop(5), d.pop(5, None), list(reversed(d.items())), d | {1: 0}, dict.fromkeys("ab")
d.keys(), d.values(), d.items(), d.keys() - {1, "a"}, d.items() & {(1, 2)}, d.keys() == {1, "a", "c"}, d.keys().mapping
{1: [], 2: 0}.items() ^ {1: []}.items(), (1, 2) in d.items(), d.keys().isdisjoint([9]), [1, 7] - d.keys()
d[(1, 2)]
dict([1])
dict([(1, 2, 3)])
dict({}, {})
{}.popitem()
{[]: 1}
{} < {}
for key in d: d[0] = 0
d[0] = d
for key in (one := {0: 0}): del one[0]; one[0] = 0
d, d.popitem()[0], d == d.copy()
class Counting(dict): __missing__ = lambda self, key: key * 2
Counting()[4], Counting().get(4), type(Counting().copy()), type(Counting.fromkeys([]))
p = MappingProxyType({1: 2})
p, str(p), p[1], len(p), list(p.items()), p | {3: 4}, p == {1: 2}
p[1] = 3
p |= {}
MappingProxyType([])
set(), frozenset(), frozenset([1]), {1} < {1, 2}, {1} >= frozenset([1]), {1} in {frozenset([1])}, type(frozenset() | {1})
{1}.issubset([1, 2]), {1}.issuperset("a"), {1}.isdisjoint({2}), {1}.__reduce__()
{1}.remove(2)
set().pop()
{1} | [2]
hash({1})
s = {1}
for element in s: s.add(2)
""")  # noqa: E501
