import gc
import weakref

outcomes = []


class Late:
    __slots__ = ("reference",)

    def __del__(self):
        global function
        function = self.reference()


class Cyclic(tuple):
    __slots__ = ()

    def __del__(self):
        self[1].reference = weakref.ref(self[0])
        global late
        late = None


late = Late()


def function():
    outcomes.append("called")


function.__module__ = Cyclic((function, late))
del function
gc.collect()
if function is not None:  # The collector has cleared it, and then Late revived it.
    function()
    assert outcomes == ["called"]
assert late is None
