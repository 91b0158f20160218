"""Strings of every short length and width differ if any one character does."""

for letter, other in ("ab", "가각", "😀😁"):
    for size in range(1, 40):
        text = letter * size
        assert text == "".join([letter] * size)
        for position in range(size):
            assert text != text[:position] + other + text[position + 1:]
