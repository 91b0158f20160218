"""One call site meets many native callees, and each gets its own defaults and errors."""

import collections
import sys


class Text(str):
    pass


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        return type(error)


for _ in range(3):
    assert [outcome(lambda x: x.pop(), x) for x in ([1, 2], {3}, collections.deque("ab"), {}, [])] == [
        2, 3, "b", TypeError, IndexError]
    assert [outcome(lambda x: x.pop(0), x) for x in ([1, 2], {0: 3}, {}, {3}, bytearray(b"ab"))] == [
        1, 3, KeyError, TypeError, 97]
    assert [outcome(lambda x: x.get(1), x) for x in ({1: 2}, {}, collections.OrderedDict({1: 3}), [])] == [
        2, None, 3, AttributeError]
    assert [outcome(lambda x: x.split(" ", 1), x) for x in ("a b c", Text("d e"), b"f g")] == [
        ["a", "b c"], ["d", "e"], TypeError]
    assert [outcome(lambda x: x.index("b", 1), x) for x in ("bab", ["b", "b"], ("b",))] == [2, 1, ValueError]
    assert [outcome(lambda f: f("ab"), f) for f in (ord, "xab".find, sorted, str.upper, "a".center, repr)] == [
        TypeError, 1, ["a", "b"], "AB", TypeError, "'ab'"]
    assert [outcome(lambda f: f(7, 2), f) for f in (divmod, pow, round, abs, str.find)] == [
        (3, 1), 49, 7, TypeError, TypeError]

item = object()
assert [sys.getrefcount(item) for _ in range(3)] == [2, 2, 2]
