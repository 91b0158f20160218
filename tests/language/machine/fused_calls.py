"""super().name() and `for ... in range()` make no super or range object while that cannot be noticed."""
import builtins

WARM = 20


class Base:
    def who(self):
        return "base"

    @classmethod
    def kind(cls):
        return cls.__name__


class Left(Base):
    def who(self):
        return "left " + super().who()

    def explicit(self, cls):
        return super(cls, self).who()

    def bound_kind(self):
        return super().kind()

    def missing(self):
        return super().nothing()

    def without_self(self):
        del self
        return super().who()


class Right(Base):
    def who(self):
        return "right " + super().who()


class Both(Left, Right):
    pass


def raises(kind, function, *arguments):
    try:
        function(*arguments)
    except kind as error:
        return str(error)
    raise AssertionError(function)


for _ in range(WARM):
    assert (Left().who(), Both().who()) == ("left base", "left right base")
    assert [Both().explicit(cls) for cls in (Both, Left, Right)] == ["left right base", "right base", "base"]
    assert Both().bound_kind() == "Both"
    assert raises(AttributeError, Left().missing) == "'super' object has no attribute 'nothing'"
    assert raises(RuntimeError, Left().without_self) == "super(): arg[0] deleted"
    assert "must be an instance or subtype" in raises(TypeError, Left().explicit, Right)
    assert "must be an instance or subtype" in raises(TypeError, Left.who, 5)

Base.who = lambda self: "edited"
assert (Left().who(), Both().who()) == ("left edited", "left right edited")
Left.__bases__ = (type("Other", (Base,), {"who": lambda self: "other"}),)
assert Left().who() == "left other"
globals()["super"] = Base
assert Left().who() == "left edited"
del globals()["super"]


def collect(*bounds):
    found = []
    if len(bounds) == 1:
        for n in range(bounds[0]):
            found.append(n)
    else:
        for n in range(bounds[0], bounds[1], bounds[2]):
            found.append(n)
    return found


class Three:
    def __index__(self):
        return 3


for start in range(-4, 5):
    assert collect(start) == list(builtins.range(start))
    for stop in range(-4, 5):
        for step in (-3, -2, -1, 1, 2, 3):
            assert collect(start, stop, step) == list(builtins.range(start, stop, step))
assert collect(2 ** 64, 2 ** 64 + 3, 2) == [2 ** 64, 2 ** 64 + 2]
assert collect(2 ** 30 - 2, 2 ** 30 + 1, 1) == [2 ** 30 - 2, 2 ** 30 - 1, 2 ** 30]
assert (collect(Three()), collect(True)) == ([0, 1, 2], [0])
assert raises(ValueError, collect, 0, 1, 0) == "range() arg 3 must not be zero"
assert raises(TypeError, collect, 1.0) == "'float' object cannot be interpreted as an integer"
range = str
assert collect(42) == ["4", "2"]
