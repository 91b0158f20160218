"""Sets of many ranges, and loops with long bodies, match like short ones."""
import re

ranges = [(first, first + first % 3) for first in range(0x10500, 0x10300, -7)] + [(0x10310, 0x10330), (0x61, 0x63)]
members = "".join(f"{chr(first)}-{chr(last)}" for first, last in ranges) + r"\d"
text = "".join(map(chr, [*range(0x180), *range(0x102F0, 0x10510)]))

for flags in re.NOFLAG, re.IGNORECASE, re.ASCII:
    short_sets = [r"\d", *(f"[{chr(first)}-{chr(last)}\\d]" for first, last in ranges)]
    inside = {found for each in short_sets for found in re.findall(each, text, flags)}
    assert re.findall(f"[{members}]", text, flags) == sorted(inside)
    assert re.findall(f"[^{members}]", text, flags) == sorted(set(text) - inside)

body = "ab" * 600
assert re.match(f"({body}|c)+c", f"{body}c{body}cc").span(1) == (2401, 2402)
assert re.match(f"(?:{body})*?c", f"{body}{body}c").end() == 2401
assert re.search("a{3,}?b", "aab aaaab").span() == (4, 9)
