"""Finding leaks by repetition. As a program, it repeats the test that it is given, and fails if that leaks."""

import gc
import os
import runpy
import sys
import tempfile

ROUNDS = 6
SETTLED = 3  # The rounds at the end that must all leak. Those before them fill caches.
KINDS = "blocks", "references"


def count_references():
    """The sum of all counts, which also shows a lost reference to an object that lives anyway."""
    found = gc.get_objects()
    found += [*range(-5, 257), None, True, False, NotImplemented, ..., ()]
    by_address = {}
    while found:
        fresh = dict(zip(map(id, found), found))
        found = gc.get_referents(*map(fresh.get, fresh.keys() - by_address.keys()))
        by_address.update(fresh)
    fresh.clear()
    return sum(map(sys.getrefcount, by_address.values())) - 2 * len(by_address)  # Less its own.


def growth(action, rounds=ROUNDS):
    """How much each of the last rounds added at least, for the kinds that grew in all of them."""
    totals = [memoryview(bytearray(8 * rounds)).cast("q") for _ in KINDS]  # Kept ints would count themselves.
    for turn in range(rounds):
        action()
        sys._clear_type_cache()
        while gc.collect():
            pass
        totals[0][turn] = sys.getallocatedblocks()
        totals[1][turn] = count_references()
    least = (min(total[turn] - total[turn - 1] for turn in range(rounds - SETTLED, rounds)) for total in totals)
    return {kind: count for kind, count in zip(KINDS, least) if count > 0}


def run_test(path):
    with tempfile.TemporaryDirectory(dir=".") as folder:
        home, search_path, modules = os.getcwd(), sys.path[:], set(sys.modules)
        os.chdir(folder)
        runpy.run_path(path, run_name="__main__")
        os.chdir(home)
        sys.path[:] = search_path
        sys.path_importer_cache.clear()
        for name in set(sys.modules) - modules:
            if not os.path.exists(getattr(sys.modules[name], "__file__", None) or "/"):
                del sys.modules[name]


if __name__ == "__main__":
    del sys.argv[0]
    if leaked := growth(lambda: run_test(sys.argv[0])):
        sys.exit(f"each round leaks {leaked}")
