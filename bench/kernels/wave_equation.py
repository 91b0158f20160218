"""A stencil over arrays: a ripple on a square pond."""

from array import array


def advance(before: "array[float]", now: "array[float]", size: int) -> None:
    for row in range(1, size - 1):
        for at in range(row * size + 1, (row + 1) * size - 1):
            around = now[at - 1] + now[at + 1] + now[at - size] + now[at + size]
            before[at] = 2 * now[at] - before[at] + 0.2 * (around - 4 * now[at])


def main() -> None:
    size = 150
    before, now = array("d", [0.0] * size**2), array("d", [0.0] * size**2)
    now[size * (size // 2) + size // 3] = 1.0
    for _ in range(150):
        advance(before, now, size)
        before, now = now, before
    print(round(sum(height * height for height in now), 6))


main()
