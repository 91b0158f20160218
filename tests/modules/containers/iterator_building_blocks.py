import copy  # noqa: F401
from itertools import *  # noqa: F401, F403

from transcript import transcribe

transcribe(r"""
count(3), count(1.5, 2), list(islice(count(2 ** 60 - 1), 3)), list(islice(cycle("ab"), 1, 8, 3)), repeat(1, 2), list(repeat(1, 2))
list(accumulate([1, 2, 3])), list(accumulate([2, 3], pow, initial=2)), list(chain("a", [], "bc")), list(chain.from_iterable(["ab"]))
list(compress("abc", [1, 0, 1])), list(dropwhile(bool, [1, 0, 2])), list(takewhile(bool, [1, 0, 2])), list(filterfalse(None, [0, 1]))
list(starmap(pow, [(2, 3)])), list(pairwise("abc")), list(zip_longest("a", "bcd", fillvalue=0)), list(zip_longest())
[(key, list(group)) for key, group in groupby("aAbcC", str.lower)], [list(group) for _, group in list(groupby("aab"))]
[sum(reader) for reader in tee(range(200), 3)], list(copy.copy(islice("abc", 1, None)))
list(product("ab", [1, 2])), list(product()), list(product("a", [])), list(product("ab", repeat=2))
["".join(row) for row in permutations("abcd", 2)], ["".join(row) for row in permutations("abc")], list(permutations("a", 2))
list(map("".join, combinations("abcd", 2))), list(map("".join, combinations_with_replacement("abc", 2))), list(combinations("", 0))
[next(rows) and list(copy.copy(rows)) for rows in (product("ab", "c"), permutations("ab"), combinations("abc", 2))]
islice("a", -1)
islice("a", 0, 1, 0)
combinations("a", -1)
count("a")
list(chain(1))
""")  # noqa: E501
