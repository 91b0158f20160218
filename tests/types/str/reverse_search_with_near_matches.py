"""rfind changes method when a needle nearly matches in many places."""
for letter in "a", "\u0100", "\U00010000":
    needle = letter * 200 + "b" + letter * 200
    for gaps in (3000,), (0, 3000), (5, 700, 3000), (1000, 0, 0, 3000):
        text = needle.join(letter * gap for gap in gaps)
        expected = max((i for i in range(len(text)) if text.startswith(needle, i)), default=-1)
        assert text.rfind(needle) == expected, (letter, gaps)
