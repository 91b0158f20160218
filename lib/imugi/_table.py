"""Text in columns, measured in terminal cells so that Hangul, emoji and accents line up."""

import unicodedata
from collections.abc import Iterable, Sequence


def _character_width(character: str) -> int:
    # The vowels and final consonants of decomposed Hangul join the syllable before them.
    joins = "\u1160" <= character <= "\u11ff" or "\ud7b0" <= character <= "\ud7ff"
    if joins or (unicodedata.category(character) in ("Mn", "Me", "Cf") and character != "\N{SOFT HYPHEN}"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def width(text: str) -> int:
    """How many cells one line of printable text takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def printable(text: str) -> str:
    """`text` on one line, with tabs expanded and whatever could steer a terminal escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1]
                   for c in text.expandtabs())


def pad(text: str, cells: int, align: str = "<") -> str:
    """Fill `text` with spaces to `cells`, on its right for "<" and on its left for ">"."""
    filling = " " * (cells - width(text))
    return text + filling if align == "<" else filling + text


def clip(text: str, cells: int) -> str:
    """`text`, cut to at most `cells` and ending in "..." if it was longer."""
    if width(text) <= cells:
        return text
    room = cells - len("...")
    for index, character in enumerate(text):
        room -= _character_width(character)
        if room < 0:
            break
    return text[:index] + "..."


def table(rows: Iterable[Sequence[object]], *, header: Sequence[str] = (), align: str = "", gap: str = "  ") -> str:
    """Lines of aligned columns, with no final newline. A header gets a rule below it.

    `align` has "<" or ">" for each column and defaults to "<". A row may be short.
    """
    lines = [[printable(str(cell)) for cell in row] for row in ([header, *rows] if header else rows)]
    count = max(map(len, lines), default=0)
    widths = [max(width(line[column]) for line in lines if column < len(line)) for column in range(count)]
    if header:
        lines.insert(1, ["-" * cells for cells in widths])
    align = align.ljust(count, "<")
    return "\n".join(gap.join(map(pad, line, widths, align)).rstrip() for line in lines)
