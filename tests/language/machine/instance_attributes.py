# Inline attributes behave as a dict does: order, deletion, growth and a change of class.
class Bag:
    pass


class Other:
    pass


def filled(names):
    bag = Bag()
    for name in names:
        setattr(bag, name, name.upper())
    return bag


early = [filled("ab") for _ in range(40)]
assert list(vars(filled("ba"))) == ["b", "a"]
assert list(vars(filled("jihgfedcba"))) == list("jihgfedcba")
for name in "cdefghij":
    setattr(early[-1], name, 0)
assert list(vars(early[-1])) == list("abcdefghij")

bag = filled("abc")
del bag.a
assert not hasattr(bag, "a")
bag.a = 1
bag.__class__ = Other
assert vars(bag) == {"b": "B", "c": "C", "a": 1} and list(vars(bag)) == list("bca")

many = [f"name{n}" for n in range(200)]
assert list(vars(filled(many))) == many


class Text(str):
    __slots__ = ("first", "__dict__", "__weakref__")


text = Text("a long enough string")
text.first, text.second = 1, 2
assert (text, text.first, vars(text)) == ("a long enough string", 1, {"second": 2})
