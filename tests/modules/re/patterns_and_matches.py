import re  # noqa: F401

from transcript import transcribe

transcribe(r"""
m = re.search(r"(?P<word>\w+)(\d)?-(b|c)", "  \u00e9a-b")
m, m.groups(), m.groupdict(), m.span(2), m["word"], m.group(0, 3), m.lastindex, m.lastgroup, m.regs, m.expand(r"\3\1")
m.group(9)
re.compile("a", re.I | re.M), re.compile(b"a"), re.compile("(?P<n>a)").groupindex, re.compile("a") == re.compile("b")
re.findall(r"\b|\w+", "a bc"), re.findall("(a)(b)?", "aab"), re.split(r"(,)|;", "a,b;c"), re.split("", "ab"), re.split(",", "a,b,c", 1)
re.sub("x*", "-", "axb"), re.subn("(a)|b", r"[\1]\n", "ab"), re.sub(b"a", lambda m: m[0] * 2, bytearray(b"cab"))
[m.span() for m in re.compile("a|").finditer("baab", 1, 3)], re.fullmatch("a|ab", "ab"), re.compile("^a").search("ba", 1)
re.match("(?i)\u017f\u212a", "SK"), re.match(r"(a)?(?(1)b|c)\1?", "aba"), re.match("(?>a*)a", "aa"), re.search("(?<!a)b(?=c)", "abcbc")
re.match("(?:a|b)*?c", "ab" * 50000 + "c").end(), re.match("(a*)*b", "a" * 12), re.match("(a{2}){2,3}", "a" * 9)
re.match("a", b"a")
re.match(b"a", "a")
re.match("a", 1)
re.sub("a", lambda m: 1, "a")
""")  # noqa: E501
