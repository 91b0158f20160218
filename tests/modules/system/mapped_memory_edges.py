"""Iteration sees the map as it is now, and neither a refused resize nor a map without access does harm."""
import mmap
import os
import sys


def fails(kind, action, *arguments):
    try:
        action(*arguments)
    except kind:
        return True
    return False


with mmap.mmap(-1, 3) as memory:
    items = iter(memory)
    memory[:] = b"abc"
    assert next(items) == b"a" and list(memory) == [b"a", b"b", b"c"] and b"c" in memory
assert fails(ValueError, next, items)

if sys.implementation.name != "imugi":  # CPython crashes on the rest.
    sys.exit()

with open("mapped", "wb+", buffering=0) as file:
    file.write(b"abc")
    with mmap.mmap(file.fileno(), 0) as memory:
        assert fails(OSError, memory.resize, 0)
        assert os.path.getsize("mapped") == 3 and memory[:] == b"abc"
        memory.resize(2)
        assert os.path.getsize("mapped") == 2
    with mmap.mmap(file.fileno(), 0, flags=mmap.MAP_SHARED | mmap.MAP_ANONYMOUS) as memory:
        assert fails(ValueError, memory.resize, 1 << 20)

with mmap.mmap(-1, 10, prot=0) as reserved:
    assert len(reserved) == 10
    for action in (reserved.read, reserved.readline, reserved.read_byte, lambda: reserved.find(b"a"),
                   lambda: reserved[0], lambda: reserved[:], lambda: list(reserved), lambda: memoryview(reserved)):
        assert fails(TypeError, action)
