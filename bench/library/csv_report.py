"""CSV: writing a table of sales, reading it back as dicts, and totalling it by group."""

import csv
import io
from collections import defaultdict
from itertools import groupby
from operator import itemgetter

CITIES = ("Seoul", "Lagos", "Lima", "Washington, D.C.", "Oslo", 'The "Big" Apple')

file = io.StringIO()
writer = csv.writer(file)
writer.writerow(["order", "city", "product", "quantity", "price"])
writer.writerows([n, CITIES[n % 6], f"item {n % 401}", n % 7 + 1, n % 900 / 4] for n in range(150_000))

totals: defaultdict[tuple[str, str], float] = defaultdict(float)
file.seek(0)
for row in csv.DictReader(file):
    totals[row["city"], row["product"]] += int(row["quantity"]) * float(row["price"])
file.seek(0)
rows = sorted(csv.reader(file), key=itemgetter(1))
print(max(totals.items(), key=itemgetter(1)))
print([(city, len(list(group))) for city, group in groupby(rows, itemgetter(1))])
