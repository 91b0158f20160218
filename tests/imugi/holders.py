import atexit
import collections
import functools
import gc
import sys
import threading
import types
import weakref

from imugi import holders


class Session:
    def __repr__(self):
        raise AssertionError("holders() runs none of the program's code")


def paths(found):
    assert found.unaccounted == 0, found
    return sorted(reference.path for reference in found)


# A leak with three causes, removed one by one.
cache, callbacks = {}, []


def handle_request():
    session = Session()
    session.parent = Session()
    session.parent.child = session
    cache["k"] = [0, 1, 2, session]
    callbacks.append(lambda: session)
    return weakref.ref(session)


gc.disable()
leak = handle_request()
found = holders(leak())
assert found.refcount == 3 and found.path == "cache['k'][3]"
assert [(reference.path, reference.kind) for reference in found] == [
    ("cache['k'][3]", "item"), ("cache['k'][3].parent.child", "attribute"),
    ("callbacks[0].__closure__[0].cell_contents", "closure")], found
assert found.references[2].note == "closure variable session of handle_request.<locals>.<lambda>"
assert all(eval(reference.path) is leak() for reference in found)
cache.clear()
assert holders(leak()).path == "callbacks[0].__closure__[0].cell_contents"
callbacks.clear()
found = holders(leak())
assert paths(found) == ["<itself>.parent.child"] and found.path is None and "next collection" in repr(found)
gc.collect()
assert leak() is None
gc.enable()


class Slotted:
    __slots__ = ("slot",)


def generate(kept):
    yield


def fail(local):
    raise ValueError


def caught(x):
    try:
        fail(x)
    except ValueError as error:
        del x
        return error


def with_attribute(owner, name, x):
    setattr(owner, name, x)
    return owner


for hold, expected in [
    (lambda x: (0, x, x), ["box[1]", "box[2]"]),
    (lambda x: {x: x}, ["<key in box>", "box[<Session object>]"]),
    (lambda x: {(1, "한글"): {x}}, ["<member of box[(1, '한글')]>"]),
    (lambda x: collections.deque([0, x]), ["box[1]"]),
    (lambda x: collections.OrderedDict(a=x), ["box['a']"]),
    (lambda x: with_attribute(Slotted(), "slot", x), ["box.slot"]),
    (lambda x: types.SimpleNamespace(name=x), ["box.name"]),
    (lambda x: type("Class", (), {"shared": x}), ["box.shared"]),
    (lambda x: with_attribute(types.ModuleType("m"), "name", x), ["box.name"]),
    (lambda x: lambda default=x: None, ["box.__defaults__[0]"]),
    (lambda x: x.__repr__, ["box.__self__"]),
    (lambda x: functools.partial(print, x), ["box.args[0]"]),
    (lambda x: iter([x]), ["<list inside box>[0]"]),
    (generate, ["box.gi_frame.f_locals['kept']"]),
    (caught, ["box.__traceback__.tb_next.tb_frame.f_locals['local']"]),
]:
    target = Session()
    box, leak = hold(target), weakref.ref(target)
    del target
    assert paths(holders(leak())) == expected, holders(leak())


def with_variables(argument):
    shared = argument
    return holders(argument), lambda: shared


found = with_variables(Session())[0]
assert [(r.path, r.kind) for r in found] == [("argument", "local"), ("shared", "local")] and found.refcount == 2
assert found.references[0].note.startswith(f"in with_variables() at {__file__}:")

functools.forgotten = Session()
assert paths(holders(functools.forgotten)) == ["functools.forgotten"]


def constant():
    return 1234.5


assert "constant.__code__.co_consts[1]" in paths(holders(constant()))
assert holders(Session()).refcount == 0 and holders(Session()).path is None
assert len(holders(None)) > 1000 and len(repr(holders(5)).splitlines()) < 50

# What only native code holds is not mistaken for garbage.
target = Session()
leak = weakref.ref(target)
atexit.register(id, [target])
del target
(reference,) = holders(leak())
assert reference.reachable and reference.path.endswith("[0]"), reference

started, finish = threading.Event(), threading.Event()


def work():
    global leak
    private = Session()
    leak = weakref.ref(private)
    started.set()
    finish.wait()


threading.Thread(target=work).start()
started.wait()
found = holders(leak())
finish.set()
assert paths(found) == ["private"] and "work()" in found.references[0].note

chain = end = [Session()]
for _ in range(100_000):
    chain = [chain]
leak = weakref.ref(end[0])
del end
count = sys.getrefcount(chain)
path = holders(leak()).path
assert path.startswith("chain[0][0]") and "<...>" in path and len(path) < 400 and sys.getrefcount(chain) == count
# Not repeatable: it names paths from its own frame.
