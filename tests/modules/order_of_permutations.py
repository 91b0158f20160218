"""Permutations come in the order of a filtered product, also when each is pickled and resumed."""

import pickle
from itertools import permutations, product

for size in range(6):
    for places in range(size + 2):
        rows = [row for row in product(range(size), repeat=places) if len(set(row)) == places]
        assert list(permutations(range(size), places)) == rows
        assert list(map(list, permutations(range(size), places))) == list(map(list, rows))  # This refills one tuple.
        resumed = permutations(range(size), places)
        for row in rows:
            resumed = pickle.loads(pickle.dumps(resumed))
            assert next(resumed) == row
        assert next(resumed, None) is None
