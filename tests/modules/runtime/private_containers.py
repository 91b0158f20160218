"""The gc module can give out the lists and dicts that native objects keep, so keeping or changing one is safe."""
import _lsprof
import _thread
import asyncio
import contextlib
import gc
import sqlite3
import sys
import threading


def held_by(owner, kind):
    return [each for each in gc.get_referents(owner) if type(each) is kind]


def spoil(owner):
    for held in held_by(owner, dict):
        held.update(dict.fromkeys(held, 1.5))


def outlive_a_local():
    local = _thread._local()
    kept.extend(gc.get_referents(local))


kept = []
thread = threading.Thread(target=outlive_a_local)
thread.start()
thread.join()

if sys.implementation.name != "imugi":  # CPython keeps other containers.
    sys.exit()

local = _thread._local()
spoil(local)
local.name = "value"
assert local.name == "value"

profiler = _lsprof.Profiler()
for _ in range(2):
    profiler.enable()
    held_by(None, list)
    profiler.disable()
    spoil(profiler)
    assert profiler.getstats() == []

with contextlib.closing(sqlite3.connect(":memory:")) as connection:
    for _ in range(2):
        assert connection.execute("select 1").fetchall() == [(1,)]
        spoil(connection)

with contextlib.closing(asyncio.new_event_loop()) as loop:
    future = loop.create_future()
    future.add_done_callback(id)
    future.add_done_callback(id)
    held_by(future, list)[0].append(1.5)
    for action in future.remove_done_callback, future.set_result:
        try:
            action(None)
        except RuntimeError as error:
            assert str(error) == "corrupted callbacks list"
        else:
            raise AssertionError(action)
