"""A site that has met many types still sees each kind of attribute, and each later edit of a class."""


class Doubling:
    def __get__(self, instance, owner):
        return 2 * instance.seed


def store(target, value):
    target.x = value


def read(source):
    return source.x


def call(source):
    return source.x()


def make(seed, **body):
    instance = type("Kind", (), body)()
    instance.seed = seed
    return instance


own = [make(n) for n in range(12)]
slotted = make(0, __slots__=("x", "seed"))
with_dict = make(0)
vars(with_dict)
writable = [*own, slotted, with_dict]
fixed = {
    make(0, x="shared"): "shared",
    make(3, x=property(lambda self: self.seed + 1)): 4,
    make(4, x=Doubling()): 8,
    make(0, __getattr__=lambda self, name: name * 2): "xx",
    type("Holder", (), {"x": "of a class"}): "of a class",
}
methods = [make(n, x=lambda self: self.seed) for n in range(12)]

for turn in range(300):
    for target in writable:
        store(target, turn)
    assert [read(source) for source in writable] == [turn] * len(writable)
    assert {source: read(source) for source in fixed} == fixed
    assert [call(source) for source in methods] == list(range(12))

stored = []
type(own[0]).x = property(lambda self: "now a property", lambda self, value: stored.append(value))
store(own[0], "caught")
assert (read(own[0]), stored) == ("now a property", ["caught"])

type(own[1]).__getattribute__ = lambda self, name: "intercepted"
type(own[2]).__setattr__ = lambda self, name, value: stored.append(name)
store(own[2], 0)
assert (read(own[1]), read(own[2]), stored) == ("intercepted", 299, ["caught", "x"])

methods[0].x = lambda: "shadowed"
vars(methods[1])["x"] = lambda: "in the dict"
type(methods[2]).x = staticmethod(lambda: "static")
assert [call(source) for source in methods[:4]] == ["shadowed", "in the dict", "static", 3]

for emptied in (own[3], slotted, with_dict):
    del emptied.x
    try:
        read(emptied)
    except AttributeError:
        continue
    raise AssertionError(emptied)
