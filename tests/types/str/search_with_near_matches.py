"""A search changes method when a needle nearly matches in many places."""
for letter in "a", "\u0100", "\U00010000":
    needle = letter * 200 + "b" + letter * 200
    for gaps in (3000,), (0, 3000), (5, 700, 3000), (1000, 0, 0, 3000):
        text = needle.join(letter * gap for gap in gaps)
        expected = max((i for i in range(len(text)) if text.startswith(needle, i)), default=-1)
        assert text.rfind(needle) == expected, (letter, gaps)

# Periodic needles, after a start that makes the simple search give up.
for a, b in "ab", "\u0100\x01":
    for unit in a + b, a + a + b, b + a + a + b + a:
        needle = unit * 60 + a
        near = (needle[:-3] + "-" + needle[-2:]) * 3
        for text in near + needle, near + unit * 90 + a, near + unit * 59 + b + needle[1:], near:
            starts = [i for i in range(len(text)) if text.startswith(needle, i)] or [-1]
            assert (text.find(needle), text.rfind(needle)) == (starts[0], starts[-1])

# Its bytes match at every odd offset, which must not take quadratic time.
assert "\x01" * 200_000 not in ("\x01" * 199_998 + "a") * 3 + "\u0100" * 2_000_000
