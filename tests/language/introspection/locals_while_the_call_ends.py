"""Bringing f_locals up to date drops old values, whose finalisers may end the very call that is being read."""


class Finisher:
    def __del__(self):
        list(running.pop())


def body():
    first, second = Finisher(), [2]
    yield
    first = 1
    yield first, second


running = [body()]
next(running[0])
frame = running[0].gi_frame
assert isinstance(frame.f_locals["first"], Finisher)
next(running[0])
assert frame.f_locals == {"first": 1, "second": [2]} and not running
