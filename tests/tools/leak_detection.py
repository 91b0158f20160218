"""The check for leaks finds each kind, and nothing else."""
import ctypes

from leaks import growth


def lose_reference(value):
    ctypes.c_ssize_t.from_address(id(value)).value += 1


kept = []
assert growth(lambda: [[n, 1.5 * n, str(n)] for n in range(999)]) == {}
assert growth(lambda: lose_reference(None)) == {"references": 1}
assert growth(lambda: kept.append(float(len(kept)))) == {"blocks": 1, "references": 1}
