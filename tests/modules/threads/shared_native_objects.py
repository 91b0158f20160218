"""Threads that share objects which work without the GIL lose nothing, even when one of them closes the object."""
import bz2
import hashlib
import lzma
import os
import queue
import socket
import sqlite3
import tempfile
import threading
import zlib
from contextlib import suppress

THREADS, TURNS, BLOCK = 4, 10, bytes(range(256)) * 20
ALL = BLOCK * THREADS * TURNS


def together(*actions):
    def repeat(action):
        barrier.wait()
        for _ in range(TURNS):
            action()

    barrier = threading.Barrier(len(actions))
    threads = [threading.Thread(target=repeat, args=(action,)) for action in actions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def on_each(action):
    together(*[action] * THREADS)


failures, usual_hook = [], threading.excepthook
threading.excepthook = failures.append

for name in "sha256", "sha3_256", "blake2b":
    digest = hashlib.new(name)
    on_each(lambda: digest.update(BLOCK))
    assert digest.digest() == hashlib.new(name, ALL).digest()

for module, stream in (zlib, zlib.compressobj()), (bz2, bz2.BZ2Compressor()), (lzma, lzma.LZMACompressor(preset=0)):
    parts = [stream.compress(b"")]
    on_each(lambda: parts.append(stream.compress(BLOCK)))
    assert module.decompress(b"".join(sorted(parts, key=len)) + stream.flush()) == ALL

with tempfile.TemporaryFile() as file:
    on_each(lambda: file.write(BLOCK))
    file.seek(0)
    parts = []
    on_each(lambda: parts.append(file.read(len(BLOCK))))
    assert b"".join(parts) == ALL

line, received = queue.SimpleQueue(), []
sender, receiver = socket.socketpair()
with sender, receiver:
    together(lambda: sender.send(b"x"), lambda: line.put(receiver.recv(1)), lambda: received.append(line.get()))
assert received == [b"x"] * TURNS

database = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
database.execute("create table numbers (n)")
on_each(lambda: database.execute("insert into numbers values (1)"))
assert database.execute("select sum(n) from numbers").fetchone() == (THREADS * TURNS,)
database.close()


def write_unless_closed():
    with suppress(ValueError, OSError):
        sink.write("text\n")
        sink.flush()


sink = open(os.devnull, "w")
together(write_unless_closed, write_unless_closed, sink.close)
threading.excepthook = usual_hook
assert sink.closed and not failures, [failure.exc_value for failure in failures]
