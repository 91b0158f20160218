"""Print an SVG plot of an int's size against its magnitude. Each point is read from a real object."""

import math

import imugi

WIDTH, HEIGHT = 680, 340
LEFT, RIGHT, TOP, BOTTOM = 50, 660, 40, 290
MOST_DECIMALS, MOST_BYTES = 100, 80


def x_of(decimals: float) -> float:
    return round(LEFT + (RIGHT - LEFT) * decimals / MOST_DECIMALS, 1)


def y_of(size: int) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * size / MOST_BYTES, 1)


def staircase() -> str:
    moves: list[str] = []
    previous = 0
    for bits in range(int(MOST_DECIMALS * math.log2(10))):
        size = imugi.layout(2 ** bits).bytes
        if size != previous:
            moves.append(f"H{x_of(math.log10(2 ** bits))} V{y_of(size)}" if moves else f"M{LEFT} {y_of(size)}")
        previous = size
    return f'<path d="{" ".join(moves)} H{RIGHT}" fill="none" stroke-width="2" stroke="#1f5fd6"/>'


def text(x: float, y: float, words: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {style}>{words}</text>'


print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" '
      'font-size="13" fill="#333">')
print(f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>')
for size in range(0, MOST_BYTES + 1, 16):
    print(f'<path d="M{LEFT} {y_of(size)} H{RIGHT}" stroke="#e2e5ea"/>')
    print(text(LEFT - 8, y_of(size) + 4, str(size), 'text-anchor="end"'))
for decimals in range(0, MOST_DECIMALS + 1, 20):
    print(text(x_of(decimals), BOTTOM + 22, f'10<tspan dy="-6" font-size="10">{decimals}</tspan>'))
print(text(LEFT - 26, TOP - 18, "bytes", ""), text(x_of(MOST_DECIMALS / 2), BOTTOM + 42, "the int's value"), sep="\n")
print(staircase())
print(text(x_of(47), y_of(37), "24 bytes of head, and 4 for each 30 bits", 'fill="#1f5fd6"'))
print("</svg>")
