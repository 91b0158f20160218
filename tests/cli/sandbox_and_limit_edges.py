"""Limits cover what is kept beside the heap, and the sandbox's checks hold for the whole of a call."""
import subprocess
import sys


def last_line(*arguments):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    return (result.stdout + result.stderr).splitlines()[-1]


MEMORY = "LimitError: the program reached its limit on memory"
DISTINCT_STACKS = """
import _tracemalloc
_tracemalloc.start(1000)
def descend(depth, choice):
    if depth == 0: return [choice]
    if choice & 1: return descend(depth - 1, choice >> 1)
    return descend(depth - 1, choice >> 1)
for choice in range(600): descend(900, choice)
print("finished")
"""
assert last_line("--max-memory=6M", "-S", "-c", DISTINCT_STACKS) == MEMORY

LONG_TRACE = """
import _imugi_trace, marshal, sys
def count():
    for number in range(10000): pass
_imugi_trace.start("<string>", {}, 10 ** 9, marshal.dumps, print)
sys.settrace(_imugi_trace.hear)
count()
print("finished")
"""
assert last_line("--max-memory=6M", "-S", "-c", LONG_TRACE) == MEMORY

# The second call waits for the first. The command would end anyway, a second late, but without a traceback.
NESTED_TURNS = """
import zlib
stream = zlib.decompressobj()
zlib.error.__init__ = lambda *_: stream.decompress(b"")
stream.decompress(b"junk")
"""
result = subprocess.run([sys.executable, "--max-time=0.5", "-S", "-c", NESTED_TURNS], capture_output=True, text=True)
assert result.returncode == 3 and "Traceback" in result.stderr, result

# A listing's own descriptor, which is not the script's, takes the number that was closed.
CLOSED_MEANWHILE = """
import os
class Closing:
    def __index__(self):
        os.close(descriptor)
        self.listings = [os.scandir(os.path.dirname(os.__file__)) for _ in range(3)]
        return 0
descriptor = os.open(os.__file__, os.O_RDONLY)
print(os.lseek(descriptor, Closing(), 0))
"""
assert last_line("--sandbox", "-c", CLOSED_MEANWHILE) == "OSError: [Errno 9] Bad file descriptor"

FILTER = "import socket; SO_ATTACH_FILTER = 26; socket.socketpair()[0].setsockopt(1, SO_ATTACH_FILTER, bytes(16))"
assert last_line("--sandbox", "-c", FILTER).endswith("a socket filter needs a grant of native code")
