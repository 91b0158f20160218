"""Generators: stages that feed each other, and recursion through `yield from`."""

from collections.abc import Iterable, Iterator


def readings(count: int) -> Iterator[int]:
    value = 1
    for _ in range(count):
        value = value * 75 % 65537
        yield value


def moving_sums(values: Iterable[int]) -> Iterator[int]:
    a = b = 0
    for value in values:
        yield a + b + value
        a, b = b, value


def peaks(values: Iterable[int]) -> Iterator[tuple[int, int]]:
    before = current = 0
    for index, after in enumerate(values):
        if before < current > after:
            yield index, current
        before, current = current, after


def partitions(total: int, largest: int, parts: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    if total == 0:
        yield parts
    for part in range(min(total, largest), 0, -1):
        yield from partitions(total - part, part, parts + (part,))


def main() -> None:
    print(sum(height - index % 7 for index, height in peaks(moving_sums(v for v in readings(1_200_000) if v % 5))))
    print(sum(len(parts) for parts in partitions(42, 42)))


main()
