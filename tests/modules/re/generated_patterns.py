"""Thousands of generated patterns give CPython's spans and groups, in text of each width."""
import re

seed = 1


def pick(*choices):
    global seed
    seed = (seed * 1103515245 + 12345) % 2 ** 31
    return choices[(seed >> 8) % len(choices)]


def atom(depth):
    if depth == 0 or pick(True, False):
        return pick("a", "b", "ab", ".", "[ab]", "[^a]", r"\w", r"\s", "\u0100", "A", r"(?:\b)", "(?:$)", "(?<=a)")
    return pick("(", "(", "(?:", "(?=", "(?>") + "|".join(sequence(depth - 1) for _ in range(pick(1, 2, 3))) + ")"


def sequence(depth):
    return "".join(atom(depth) + pick("", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}")
                   for _ in range(pick(1, 2, 3)))


for batch in range(10):
    digest = 0
    for _ in range(200):
        pattern = re.compile(sequence(pick(1, 2)), pick(0, 0, re.I, re.M, re.S, re.A))
        for wide in "c", "\u0101", "\U0001f600":
            text = "".join(pick("a", "a", "b", " ", "\n", "A", wide) for _ in range(pick(0, 3, 6)))
            matches = [pattern.fullmatch(text), *pattern.finditer(text)]
            digest = hash((digest, *(match.regs for match in matches if match)))
    print(batch, digest)
