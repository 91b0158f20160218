# When throw() ends a delegate, what dies with it cannot make the generator resume at the wrong place.
class Throw:
    def __call__(self, *details):
        raise StopIteration("result")

    def __del__(self):
        assert next(generator) == "second"


class Delegate:
    def __init__(self):
        self.items = iter([1])

    def __iter__(self):
        return self

    def __next__(self):
        return next(self.items)

    @property
    def throw(self):
        return Throw()


def delegating():
    yield from Delegate()
    yield "got " + (yield "second")


generator = delegating()
next(generator)
assert generator.throw(KeyError) == "got result"
