"""A large corpus: counting words and pairs of words, and building an index of lines."""

import io
import itertools
import random
from collections import Counter, defaultdict

generator = random.Random(7)
vocabulary = ["".join(generator.choices("etaoinshrdlucmfw", k=n % 8 + 2)) for n in range(20_000)]
weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
page = "\n".join(" ".join(generator.choices(vocabulary, cum_weights=weights, k=12)).capitalize() + "."
                 for _ in range(10_000))

counts: dict[str, int] = {}
pairs: Counter[tuple[str, str]] = Counter()
index: defaultdict[str, list[int]] = defaultdict(list)
for number, line in enumerate(io.TextIOWrapper(io.BytesIO((page + "\n").encode() * 10), encoding="utf-8")):
    words = line.lower().rstrip(".\n").split()
    pairs.update(zip(words, words[1:]))
    for word in words:
        counts[word] = counts.get(word, 0) + 1
        if len(word) > 7:
            index[word].append(number)
print(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3], pairs.most_common(1), len(index))
