# A finaliser makes a weak reference to other garbage, and a later one follows it while the cycle is being cleared.
# CPython 3.11 shows a half-cleared function there; in Imugi the reference is dead by then.
import gc
import weakref

seen = []


class Follower:
    def __del__(self):
        seen.append(repr(self.reference()))


class Cycle(tuple):
    __slots__ = ()

    def __del__(self):
        followers.pop().reference = weakref.ref(self[0])


def function():
    pass


followers = [Follower()]
function.__module__ = Cycle((function, followers[0]))
del function
gc.collect()
assert len(seen) == 1 and (seen[0] == "None" or seen[0].startswith("<function")), seen
