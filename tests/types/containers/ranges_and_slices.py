import pickle  # noqa: F401

from transcript import transcribe

transcribe(r"""
r = range(2, 20, 3)
r, len(r), r[-1], r[1:4], r[::-2], list(reversed(r)), 8 in r, 9 in r, 8.0 in r, r.index(11), r.count(True)
range(0) == range(5, 1), range(1, 2) == range(1, 5, 9), hash(range(0, 3)) == hash(range(3)), bool(range(3, 3))
big = range(-10 ** 30, 10 ** 30, 10 ** 29 + 1)
len(big), big[3], big[2:4], next(reversed(big)), big.index(big[7]), type(iter(big)).__name__
list(range(2 ** 63 - 2, 2 ** 63 + 1)), list(range(-2 ** 63 + 1, -2 ** 63 - 2, -1))
len(range(2 ** 64))
r[6]
r.index(3)
range(1, 2, 0)
range(1.0)
range()
i = iter(r); next(i)
list(pickle.loads(pickle.dumps(i))), i.__length_hint__()
slice(3), slice(1, 2) == slice(1, 2, None), slice(None, None, -1).indices(5), slice(-9, 2 ** 70).indices(4)
slice(0, 0, 0).indices(1)
slice("a").indices(1)
hash(slice(1))
""")

wide = iter(range(-2 ** 63, 2 ** 63 - 8, 4))
wide.__setstate__(2 ** 62 - 10)
assert next(wide) == 2 ** 63 - 40
