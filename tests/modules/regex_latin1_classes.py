"""The tables that speed up Latin-1 characters agree with the rules that they stand for."""

import re

LATIN1 = "".join(map(chr, range(256)))


def ascii_lower(c):
    return c.lower() if c.isascii() else c


for flags, fold in ((0, str), (re.I, str.lower), (re.I | re.A, ascii_lower)):
    for c in LATIN1:
        for pattern, members in ((re.escape(c), {fold(c)}), (f"[{re.escape(c)}Q]", {fold(c), fold("Q")})):
            assert re.findall(pattern, LATIN1, flags) == [x for x in LATIN1 if fold(x) in members], (pattern, flags)
        assert re.findall(f"[^{re.escape(c)}]", LATIN1, flags) == [x for x in LATIN1 if fold(x) != fold(c)], (c, flags)

assert "".join(re.findall(".", LATIN1)) == LATIN1.replace("\n", "")
assert "".join(re.findall("(?s).", LATIN1)) == LATIN1
