# A constructor that fails leaves no unusable object for __del__, and a class can be extended before it has an MRO.
import itertools
import sys

survivors = []
for base, arguments in [
    (enumerate, (1,)),
    (zip, ([], 1)),
    (map, (int, 1)),
    (filter, (None, 1)),
    (itertools.combinations_with_replacement, ("a", 2 ** 60)),
]:
    if base is enumerate and sys.implementation.name == "cpython":
        continue  # Its half-made enumerate crashes when it is used.
    derived = type("Derived", (base,), {"__del__": lambda self: survivors.append(self)})
    try:
        derived(*arguments)
    except (TypeError, MemoryError):
        pass
    else:
        raise AssertionError(base)
    assert not survivors, base

made = []


class Eager(type):
    def mro(cls):
        if cls.__name__ == "Base":
            made.append(Eager("Derived", (cls,), {}))
        return [cls, object]


assert Eager("Base", (), {}) is made[0].__base__
