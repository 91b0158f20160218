"""A context's keys(), values() and items() are iterators with a length, which see no later change."""
import contextvars

first, second = contextvars.ContextVar("first"), contextvars.ContextVar("second")
context = contextvars.Context()
context.run(first.set, 1)
iterators = iter(context), context.keys(), context.values(), context.items()
context.run(first.set, 2)
context.run(second.set, 3)

assert [type(each).__name__ for each in iterators] == ["keys", "keys", "values", "items"]
assert [next(each) for each in iterators] == [first, first, 1, (first, 1)]
assert all(iter(each) is each and len(each) == 1 and list(each) == [] for each in iterators)
assert dict(context) == {first: 2, second: 3}
