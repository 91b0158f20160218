import gc
import weakref

from imugi import Usage, heap, layout


class Node:
    __slots__ = ("value",)


def change_after(make):
    before = heap()
    kept = make()
    return heap() - before, kept


change_after(list)  # The first call imports what it needs.
assert change_after(lambda: None)[0].total.count in range(-3, 4)

change, nodes = change_after(lambda: [Node() for _ in range(1000)])
assert change[Node] == change["Node"] == Usage(1000, 1000 * layout(nodes[0]).allocated)
assert next(iter(change.types)) == "Node" and "+1,000" in repr(change)

# Objects that the collector does not track, held in every way, and counted once however many hold them.
change, kept = change_after(lambda: [float(n) for n in range(500)] * 2)
assert change[float].count == 500
change, kept = change_after(lambda: ({(complex(n),): None for n in range(300)}, gc.collect())[0])
assert change[complex].count == 300 and not gc.is_tracked(next(iter(kept)))
change, kept = change_after(lambda: compile("1.25, 2.25, 3.25", "", "eval"))
assert change[float].count == 3
change, kept = change_after(lambda: bytearray(1 << 20))
assert change[bytearray].bytes > 1 << 20

change, kept = change_after(lambda: [f"duplicate {n % 10}" for n in range(1000)])
assert change.duplicate_strings == Usage(990, 990 * layout(kept[0]).allocated) and layout(kept[0]).hash == -1
assert "990 new duplicate strings" in repr(change)
assert heap(compare_strings=False).duplicate_strings is None

gc.freeze()
assert heap()[Node].count == 1000
gc.unfreeze()

snapshot, watch = heap(), weakref.ref(Node)
del nodes
assert (heap() - snapshot)[Node].count == -1000
Node = None
gc.collect()
assert watch() is None and snapshot["Node"].count == 1000

before = heap()
many = [[n + 0.5] for n in range(500_000)]
change = heap() - before
assert change[float].count == 500_000 and change[list].count == 500_001
