"""A native module that is imported again keeps its exception classes, which its earlier users still catch."""
import importlib
import queue
import sys

waiting = queue.SimpleQueue()
del sys.modules["_queue"]
assert importlib.import_module("_queue").Empty is queue.Empty
try:
    waiting.get_nowait()
except queue.Empty:
    waiting = None
assert waiting is None
