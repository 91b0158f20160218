import sys
import tracemalloc


def allocate():
    return bytes(100_000), [None], sys._getframe().f_lineno


before = [None]
tracemalloc.start(2)
large, small, line = allocate()
assert [frame.lineno for frame in tracemalloc.get_object_traceback(large)] == [line + 5, line]
assert tracemalloc.get_object_traceback(before) is None

top = tracemalloc.take_snapshot().statistics("lineno")[0]
assert (top.traceback[0].filename, top.traceback[0].lineno) == (__file__, line) and top.size >= 100_000

held, _ = tracemalloc.get_traced_memory()
del large
now, peak = tracemalloc.get_traced_memory()
assert now < held - 90_000 and peak >= held
tracemalloc.reset_peak()
assert tracemalloc.get_traced_memory()[1] < peak

tracemalloc.stop()
assert not tracemalloc.is_tracing() and tracemalloc.get_traced_memory() == (0, 0)
assert tracemalloc.get_object_traceback(small) is None
tracemalloc.start()  # Shutting down while tracing is safe too.
# Not repeatable: it compares whole stacks.
