# Searches take several characters at a time, so try each position and length around the edges of those blocks.
for a, b in ["ab", "aé", "€a", "a😀", "\u0161\u6101"]:
    for size in [*range(1, 40), 2100]:
        for needle in [b, a + b, b + a * 3 + b, a * 20 + b + a]:
            for position in {0, size // 2, size - 1, size}:
                text = a * position + needle + a * (size - position)
                starts = [i for i in range(len(text)) if text[i:i + len(needle)] == needle]
                assert (text.find(needle), text.rfind(needle), text.count(needle)) == (starts[0], starts[-1], 1)
                assert text.find(b + b) == text.rfind(b + b) == -1
        text = (a + b + a) * size
        assert text.count(a) == 2 * size and text.replace(b, a) == a * (3 * size)
        assert text.replace(a, b, 1) == b + text[1:]
        assert text.encode("utf-16").decode("utf-16") == text == text.encode("utf-32-le").decode("utf-32-le")
