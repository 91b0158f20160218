"""The chart of speed-ups: a row for each workload, with a bar for the first interpreter and a dot for each other."""

import math
from html import escape

COLOURS = ("#0b7285", "#e8590c", "#7048e8", "#2b8a3e", "#c2255c")
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
LEFT, PLOT_WIDTH, ROW_HEIGHT, TOP = 170, 540, 16, 58


def position(speed_up: float) -> float:
    clipped = min(max(speed_up, TICKS[0]), TICKS[-1])
    return round(LEFT + PLOT_WIDTH * math.log(clipped / TICKS[0]) / math.log(TICKS[-1] / TICKS[0]), 1)


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(words)}</text>'


def draw_chart(groups: dict[str, dict[str, dict[str, float]]], names: list[str]) -> str:
    colours = {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(names)}
    height = TOP + ROW_HEIGHT * sum(len(rows) + 2 for rows in groups.values())
    width = LEFT + PLOT_WIDTH + 30
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>', text(10, 20, "Speed, CPython 3.11 = 1x")]
    for index, name in enumerate(names):
        mark = "●" if index else "■"
        parts.append(text(LEFT + 60 + 110 * index, 20, f"{mark} {name}", f'fill="{colours[name]}"'))
    for tick in TICKS:
        parts.append(f'<path d="M{position(tick)} {TOP - 8}V{height}" stroke="{"#333" if tick == 1 else "#ddd"}"/>')
        parts.append(text(position(tick), TOP - 14, f"{tick}x", 'text-anchor="middle"'))
    y = TOP
    for group, rows in groups.items():
        parts.append(text(10, y + 8, group, 'font-weight="bold"'))
        for workload, speed_ups in sorted(rows.items(), key=lambda row: -row[1][names[0]]):
            y += ROW_HEIGHT
            parts.append(text(LEFT - 10, y + 4, workload.replace("_", " "), 'text-anchor="end"'))
            for name in filter(speed_ups.__contains__, names):
                x, colour = position(speed_ups[name]), colours[name]
                parts.append(f'<path d="M{position(1)} {y}H{x}" stroke="{colour}" stroke-width="10"/>'
                             if name == names[0] else
                             f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}" stroke="white"/>')
        y += 2 * ROW_HEIGHT
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
                      'font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])
