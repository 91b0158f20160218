# Code that an operation runs may change the very object that the operation is working on.
import itertools
from collections import OrderedDict

# A tee whose source moves it to the end of another block.
other, = itertools.tee(range(100), 1)
assert list(itertools.islice(other, 57)) == list(range(57))


def moving_source():
    reader.__setstate__(other.__reduce__()[2])
    yield "own"


source = moving_source()
reader, = itertools.tee(source, 1)
assert next(reader) == "own"

# An OrderedDict that the methods of dict have refilled loses nothing when a key moves to the front.
ordered = OrderedDict.fromkeys(range(5))
for _ in range(3):
    ordered.popitem(last=False)
dict.clear(ordered)
dict.update(ordered, dict.fromkeys("abcde"))
try:
    ordered.move_to_end("e", last=False)
except KeyError:  # CPython keeps the order apart from the dict.
    pass
assert sorted(dict.keys(ordered)) == list("abcde")


# The repr of a property's name renames the class that the message is about.
class Renaming:
    def __repr__(self):
        Owner.__qualname__ = "Other"
        return "name"


class Owner:
    value = property()


Owner.__qualname__ = "".join(["Owner"] * 200)
Owner.value.__set_name__(Owner, Renaming())
try:
    Owner().value
except AttributeError as error:
    assert str(error) == f"property name of '{'Owner' * 200}' object has no getter"
else:
    raise AssertionError
