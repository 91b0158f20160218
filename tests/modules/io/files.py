
from transcript import transcribe

transcribe(r"""
f = open("data", "w+b")
f, f.raw, f.write(b"one\ntwo\nthree"), f.tell(), f.seek(0), f.readline(), f.read(2), f.write(b"O"), f.peek()[:2]
f.seek(-3, 2), f.read(), f.seek(2), f.seek(1, 1), f.read1(3), f.truncate(9), f.seek(0), list(f), f.close(), f.closed
f.read()
with open("data", "a") as f: f.write("\u00e9\r\n\U0001f600\rend")
with open("data") as f: result = f, f.readlines(), f.newlines
result
with open("data", newline="") as f: result = list(f)
result
with open("data", "rb", buffering=0) as f: result = f.read(3), f.readall(), f.mode, f.seekable()
result
with open("data", encoding="ascii") as f: f.read()
with open("data", encoding="ascii", errors="replace") as f: result = f.read()
result
with open("data") as f: f.write("x")
with open("data", "wb") as f: f.write("x")
with open("data", "w") as f: f.write(b"x")
with open("data", "w") as f: f.write("\ud800")
open("absent")
open(".")
open("data", "x")
open("data", "rw")
open("data", "z")
open("data", "rb", encoding="utf-8")
open("data", buffering=0)
open("data", encoding="hex")
open("data", newline="x")
open("a\0b")
open(None)
""")
