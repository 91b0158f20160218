# Warm code uses its inline caches, and leaves them when the types change.
from _imugi import register_code


class Point:
    def __init__(self, x):
        self.x = x

    def twice(self):
        return self.x * 2


def work(points):
    total = 0
    for i in range(len(points)):
        if points[i].x < 5:
            total += points[i].twice()
    return total


def forms(function):
    return {line.split()[0] for line in register_code(function.__code__, specialised=True).splitlines()}


assert work([Point(n) for n in range(9)]) == 20
assert forms(work) >= {
    "LoadBuiltinCached", "CallLen", "ForIterRange", "GetItemList", "LoadAttrInline", "JumpIfGreaterEqual",
    "LoadMethodInline", "CallPython", "AddDigit", "CallRange",
}
assert work(tuple(Point(n / 2) for n in range(9))) == 36.0
assert forms(work) >= {"GetItemTuple", "JumpIfCompareFloat", "AddReal"}
