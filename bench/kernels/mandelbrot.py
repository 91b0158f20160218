"""Floats in a tight loop: the area of the Mandelbrot set."""


def escapes(real: float, imaginary: float, limit: int) -> bool:
    x = y = 0.0
    for _ in range(limit):
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
        if x * x + y * y > 4.0:
            return True
    return False


def main() -> None:
    size = 400
    inside = 0
    for row in range(size):
        for column in range(size):
            if not escapes(column * 3.0 / size - 2.0, row * 3.0 / size - 1.5, 250):
                inside += 1
    print(round(inside * 9 / size**2, 6))


main()
