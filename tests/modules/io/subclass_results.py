"""What a subclass gives a stream cannot upset it, and the in-memory streams keep CPython's quirks."""
import codecs
import io
import sys


class OddBytes(bytes):
    def __radd__(self, other):
        return None


class OddSource(io.BytesIO):
    def read1(self, size=-1):
        return OddBytes(super().read1(size))


class Curious(str):
    def __del__(self):
        if not text.closed and has_read:
            text.tell()


class Decoder(codecs.IncrementalDecoder):
    def decode(self, data, final=False):
        return Curious(data.decode()) if len(data) == 6 else data.decode()


def search(name):
    if name == "curious":
        return codecs.CodecInfo(None, None, incrementaldecoder=Decoder, incrementalencoder=codecs.IncrementalEncoder)


if sys.implementation.name == "imugi":  # CPython lets the subclasses' methods run.
    text = io.TextIOWrapper(OddSource(b"abc\ndef"), encoding="utf-8")
    assert (text.read(1), text.tell(), text.read()) == ("a", 1, "bc\ndef")
    codecs.register(search)
    has_read = False
    with io.TextIOWrapper(io.BytesIO(b"abcdef"), encoding="curious", newline="\n") as text:
        assert text.read(2) == "ab"
        has_read = True
        assert text.seek(0) == 0
    codecs.unregister(search)


class Delegating(io.BytesIO):
    def write(self, data):
        self.writelines([data, b"!"])


stream = Delegating()
stream.write(b"a")
assert stream.getvalue() == b"a!"

stream = io.StringIO()
stream.close()
assert stream.closed and stream.flush() is None
