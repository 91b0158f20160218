"""Editing a class's real dict, however it was found, never leaves a cache with a dead value."""
import gc


def read_often(instance):
    for _ in range(5000):
        found = instance.value
    return found


for holder_of in (vars, lambda cls: vars(cls).keys(), lambda cls: iter(vars(cls))):
    class Base:
        value = ["old"]

    class Derived(Base):
        pass

    instance = Derived()
    assert read_often(instance) == ["old"]
    namespace, = (each for each in gc.get_referents(holder_of(Base)) if type(each) is dict)
    for word in "new", "newer":
        namespace["value"] = [word]
        assert read_often(instance) == [word]
    del namespace["value"]
    assert not hasattr(instance, "value")


class Hidden:
    only_here = ["mark"]


assert any(each is Hidden.only_here for each in gc.get_referents(Hidden))
assert gc.get_referrers(Hidden.only_here) == [Hidden]
assert not any(type(each) is dict and each.get("only_here") is Hidden.only_here for each in gc.get_objects())

gc.get_referents(vars(int))[0]["doubled"] = lambda self: self * 2
assert (21).doubled() == 42
