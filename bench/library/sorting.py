"""Sorting and grouping: numbers, strings, tuples and keys."""

import bisect
import heapq
import itertools
import operator
import random

source = random.Random(7)
numbers = [source.random() for _ in range(200_000)]
rows = [(source.randrange(500), f"name{source.randrange(50_000)}", number) for number in numbers[:100_000]]

ordered = sorted(numbers)
print(sum(bisect.bisect(ordered, number) for number in numbers[:50_000]), heapq.nsmallest(3, numbers))
print(sorted(rows)[1000], sorted(name for _, name, _ in rows)[1000])
print(sorted(rows, key=lambda row: (row[1], -row[2]), reverse=True)[1000])
rows.sort(key=operator.itemgetter(0))
print(max(len(list(group)) for _, group in itertools.groupby(rows, operator.itemgetter(0))))
