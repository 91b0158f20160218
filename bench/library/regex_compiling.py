"""Compiling regular expressions: the routes of a web application and the rules of a lexer."""

import re

PARTS = (r"(?P<id>\d{1,9})", r"(?P<slug>[-\w]+)", r"(?:edit|delete|history)", r"(?P<year>(?:19|20)\d\d)", r"[^/]*?")
RULES = (r"[A-Za-z_]\w*", r"0[xX][0-9a-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?", r'"(?:\\.|[^"\\])*"', r"(?<![<>])=(?!=)")

matched = 0
for n in range(3000):
    route = re.compile(f"^/section{n}/" + "/".join(PARTS[(n + k) % 5] for k in range(n % 3 + 1)) + "/?$", re.IGNORECASE)
    lexer = re.compile("|".join(f"(?P<rule{n}_{k}>{rule})" for k, rule in enumerate(RULES[:n % 4 + 1])))
    matched += bool(route.match(f"/Section{n}/2021/")) + len(lexer.findall('total = 0x1F + "a" * 2.5e3'))
print(matched)
