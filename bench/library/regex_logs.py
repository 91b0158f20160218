"""Regular expressions: parsing, searching and rewriting a web server's log."""

import re
from collections import Counter

LINE = re.compile(r'(?P<host>[\d.]+) - (\w+) \[([^\]]+)\] "(GET|POST) (?P<path>\S+)" (?P<status>\d{3}) (\d+)$')

lines = [
    f'10.{n % 250}.{n % 17}.{n % 199} - user{n % 83} [{n % 28 + 1:02}/Mar/2021:{n % 24:02}:{n % 60:02}] '
    f'"{"POST" if n % 5 == 0 else "GET"} /shop/item{n % 977}?ref=mail{n % 13}@example.org" {200 + n % 4 * 101} {n * 7}'
    for n in range(40_000)
]
log = "\n".join(lines)

print(sorted(Counter(match["status"] for line in lines if (match := LINE.match(line))).items()))
print(len(set(re.findall(r"[\w.]+@[\w.]+\.\w+", log))), len(re.split(r"[\s/:]+", log)))
print(len(re.sub(r"\b(\d+)\.(\d+)\.\d+\.\d+", r"\1.\2.x.x", log)))
print(len(re.sub(r"(?i)ITEM(\d+)", lambda match: hex(int(match[1])), log)))
