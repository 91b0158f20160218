"""String methods and formatting: counting words, wrapping paragraphs and laying out a report."""

import string
import textwrap
from collections import Counter

SYLLABLES = "an be cor del en fi gra ho is jun ka lo mer no".split()
words = [SYLLABLES[n * n % 14] + SYLLABLES[n % 13] + SYLLABLES[n // 7 % 11] * (n % 2) for n in range(150_000)]
sentences = [" ".join(words[n:n + 9]).capitalize() + ".,!?"[n % 4] for n in range(0, len(words), 9)]
text = "\n".join(" ".join(sentences[n:n + 6]) for n in range(0, len(sentences), 6))

no_punctuation = str.maketrans("", "", string.punctuation)
for _ in range(4):
    counts = Counter(text.translate(no_punctuation).lower().split())
    names = [word.strip(".,!?").replace("an", "AN").title()
             for word in text.split(" ") if word.startswith(("an", "be"))]
print(counts.most_common(3), len(names))
print(sum(len(textwrap.fill(paragraph, 60)) for paragraph in text.splitlines()))
report = ["{:<12}|{:>8,}|".format(word, n) + "%6.2f%%" % (n / 1500) + f"|{word!r:^16}" for n, word in enumerate(words)]
print(len("\n".join(report).encode()), report[-1])
