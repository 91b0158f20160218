# Both machines side by side, from a function, from a string and from a file.
import contextlib
import io
import re
import sys

import imugi
from imugi._table import width
from processes import run, write


def text_of(subject, **options):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        imugi.dis(subject, **options)
    return output.getvalue()


def swap(a, b):
    b, a = a, b
    return a - b


imugi.dis(swap)
assert text_of(swap).count("Move") == 3 and text_of(swap).count("LOAD_FAST") == 4
swap(5, 3)
assert "SubtractWord" in text_of(swap) or "SubtractDigit" in text_of(swap)
assert re.search(r"Subtract +t0", text_of(swap, specialised=False))
assert text_of(swap, plain=True).count("Trace ") == 8

print("Without source:")
namespace = {}
exec("def first(items):\n for item in items: return item", namespace)
imugi.dis(namespace["first"], file=sys.stdout)

print("A file with a BOM, CRLF and Hangul:")
with open("hangul.py", "wb") as file:
    file.write('\ufeff이름 = "이무기"\r\ndef 길이():\r\n\treturn len(이름)\r\n길이()'.encode())
listing = run("-m", "imugi", "dis", "hangul.py").stdout
print(listing)
rows = listing.split("\n\n")[1].splitlines()[2:]
assert len({width(row[:re.search(r"\b[A-Z_]{4,}\b", row).start()]) for row in rows if "_" in row}) == 1
assert "CallLen" not in listing and "CallLen" in run("-m", "imugi", "dis", "hangul.py", "--run").stdout

# Odd constants stay on their rows.
assert "\x1b" not in text_of("x = '\x1b[2J'")
assert "LOAD_CONST" in text_of("x = 0x" + "f" * 5000) and sys.get_int_max_str_digits() == 4300
odd = type("Odd", (), {"__repr__": lambda self: "two\nlines"})()
assert "ReturnConst two" in text_of((lambda: 1).__code__.replace(co_consts=(None, odd)))

try:
    imugi.dis(len)
except TypeError as error:
    print(error)

write("broken.py", "x = (\n")
write("raises.py", "def f(): return 1 / 0\nf()\n")
print(run("-m", "imugi", "dis", "missing.py", status=2).stderr, end="")
print(run("-m", "imugi", "dis", "broken.py", status=2).stderr, end="")
assert "required: FILE" in run("-m", "imugi", "dis", status=2).stderr
done = run("-m", "imugi", "dis", "--run", "raises.py", status=1)
assert "ZeroDivisionError" in done.stderr and "CallPython" in done.stdout
