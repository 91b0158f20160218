# These abuses may corrupt or crash CPython, so the expectations are Imugi's own.
class Target:
    value = [1]


class Meddler:
    def __eq__(self, namespace):
        namespace["value"] = 2
        return True

    __ror__ = __or__ = __eq__


assert Target.value == [1]
assert vars(Target) == Meddler() and vars(Target) | Meddler()
assert vars(Target)["value"] == Target.value == [1]

call = abs
for _ in range(300_000):
    call = call.__call__
try:
    assert call(-1) == 1
except RecursionError:
    pass
