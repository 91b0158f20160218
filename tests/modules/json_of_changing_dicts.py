"""json.dumps writes a dict as it stood when it was reached, whatever its callbacks then do to it."""
import json


def change(value=None):
    for each in outer, inner:
        each["added"] = 0
        each.pop("last", None)
    return "changed"


class Items(dict):
    def items(self):
        return [("key", change())]


class Iterable(list):
    def __iter__(self):
        yield change()


for value, text in (object(), '"changed"'), (Items(key=0), '{"key": "changed"}'), (Iterable([0]), '["changed"]'):
    inner = {"first": 1, "value": value, "again": object(), "last": 2}
    outer = {"inner": [inner], "last": 3}
    expected = '{"inner": [{"first": 1, "value": %s, "again": "changed", "last": 2}], "last": 3}' % text
    assert json.dumps(outer, default=change) == expected
