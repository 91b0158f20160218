import io  # noqa: F401
import pickle  # noqa: F401

from transcript import transcribe

transcribe(r"""
b = io.BytesIO(b"ab\ncd")
b.readline(), b.read(), b.seek(7), b.write(b"!"), b.getvalue(), b.truncate(4), b.seek(0), b.readlines()
before = b.getvalue(); view = b.getbuffer(); view[0] = 65
before, b.getvalue(), pickle.loads(pickle.dumps(b)).getvalue()
b.write(b"x")
view.release(), b.close(), b.closed
b.getvalue()
s = io.StringIO("a\r\nb\rc", newline=None)
s.getvalue(), s.newlines, s.readline(), s.write("\u20ac"), s.seek(7), s.write("\U0001f600"), s.getvalue(), s.seek(0), list(s)
io.StringIO("a\nb", newline="\r\n").getvalue(), pickle.loads(pickle.dumps(s)).getvalue(), s.truncate(1), s.getvalue()
s.write(1)
s.seek(1, 1)
d = io.IncrementalNewlineDecoder(None, True)
d.decode("a\r"), d.getstate(), d.decode("\nb"), d.newlines
class Trickle(io.RawIOBase): readable = lambda self: True; data = io.BytesIO(b"x\nyz" * 3); readinto = lambda self, b: self.data.readinto(memoryview(b)[:1])
r = io.BufferedReader(Trickle(), 4)
r.readline(), r.read(5), r.read()
r.write(b"")
io.RawIOBase().fileno()
""")  # noqa: E501
