"""Pickles are byte for byte CPython's, and come back with their sharing intact."""
import collections
import datetime
import hashlib
import io
import itertools
import pickle

assert pickle.Pickler.__module__ == "_pickle"


class Point:
    def __init__(self, x):
        self.x = x


shared = [1.5, "한글", b"\xff", 2**70, -1, None, True]
value = {"a": shared, "b": shared, "many": list(range(40000)), "set": frozenset([1]), "point": Point((1, 2)),
         "when": datetime.datetime(2020, 2, 29, 1, 2, 3, 4), "ordered": collections.OrderedDict(x=1)}
for protocol in range(6):
    data = pickle.dumps(value, protocol)
    print(protocol, len(data), hashlib.sha256(data).hexdigest()[:16])
    stream = io.BytesIO(data + b"rest")
    back = pickle.load(stream)
    assert stream.read() == b"rest"
    assert back["a"] is back["b"] and back.pop("point").x == (1, 2)
    assert back == {key: item for key, item in value.items() if key != "point"}

for broken in b"", b"\x80\x04K", b"\x80\x09", b"0.", b"h\x05.", b"\x8e" + b"\xff" * 8:
    try:
        pickle.loads(broken)
    except Exception as error:
        print(type(error).__name__, error)

first, second = itertools.tee(range(100))
assert list(itertools.islice(first, 60)) == list(range(60))
first, second = pickle.loads(pickle.dumps((first, second)))
assert (list(first), list(second)) == (list(range(60, 100)), list(range(100)))
groups = itertools.groupby("aabccc")
next(groups)
print([(key, len(list(group))) for key, group in pickle.loads(pickle.dumps(groups))])

source = bytearray(b"abc")
view = memoryview(pickle.PickleBuffer(source))
assert view.obj is source
try:
    source.clear()
except BufferError:
    print("still on loan")
