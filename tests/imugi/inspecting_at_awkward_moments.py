"""Walking the heap is safe from a finaliser, whatever is half taken apart at the time."""

import collections
import gc
import sys
import weakref

from imugi import heap, holders, layout, why

inspections = 0


def inspect(subject=None, *_):
    global inspections
    made = int("1000")
    assert heap().total.count > 1000 and holders(subject).refcount == layout(subject).refcount
    assert why(made, made).reason == "alias" and len(holders(None)) > 100
    inspections += 1


class Witness:
    def __del__(self):
        inspect(self)


def returns(a, b):
    return lambda: a


def raises(a):
    return [Witness(), Witness(), 1 / 0]


def generates(a):
    yield [Witness(), (yield)]


def in_a_cycle():
    witness = Witness()
    witness.itself = witness
    del witness
    gc.collect()


def unwinds():
    try:
        raises(Witness())
    except ZeroDivisionError:
        pass


def binds_badly():
    try:
        returns(Witness(), a=Witness())
    except TypeError:
        pass


def closes():
    generator = generates(Witness())
    next(generator)


def calls_back():
    target = set()
    reference = weakref.ref(target, inspect)
    del target
    return reference


def traced():
    sys.setprofile(lambda *event: None)
    returns(Witness(), Witness())
    sys.setprofile(None)


sys.unraisablehook = lambda failure: print(failure.exc_value, file=sys.stderr)
for action, expected in [
    (lambda: returns(Witness(), Witness()), 2), (lambda: (lambda default=Witness(): None)(), 1),
    (unwinds, 3), (binds_badly, 2), (closes, 2), (in_a_cycle, 1), (calls_back, 1), (traced, 2),
    (lambda: [Witness(), Witness()].clear(), 2), (lambda: {1: Witness(), 2: Witness()}.clear(), 2),
    (lambda: {Witness(), Witness()}.clear(), 2), (lambda: collections.deque([Witness(), Witness()], 1), 2),
    (lambda: [2, 1].sort(key=lambda n: inspect() or n), 2), (lambda: tuple(map(inspect, "ab")), 2),
    (lambda: returns.__code__.replace(co_consts=(Witness(), (Witness(), 1.5))), 2),
]:
    inspections = 0
    action()
    assert inspections == expected, (action.__code__.co_firstlineno, inspections)
