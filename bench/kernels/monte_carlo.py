"""Ints of two digits, kept in an object: a random number generator that estimates pi."""


class Generator:
    def __init__(self, seed: int) -> None:
        self.state = seed

    def fraction(self) -> float:
        self.state = self.state * 48271 % 2147483647
        return self.state / 2147483647


def main() -> None:
    generator = Generator(1)
    throws = 2_500_000
    hits = 0
    for _ in range(throws):
        x, y = generator.fraction(), generator.fraction()
        if x * x + y * y <= 1.0:
            hits += 1
    print(4 * hits / throws)


main()
