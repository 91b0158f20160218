"""Bytes and small ints: a sieve of primes, and the widest gap between them."""


def sieve(limit: int) -> bytearray:
    is_composite = bytearray(limit)
    number = 2
    while number * number < limit:
        if not is_composite[number]:
            for multiple in range(number * number, limit, number):
                is_composite[multiple] = 1
        number += 1
    return is_composite


def main() -> None:
    is_composite = sieve(8_000_000)
    previous = widest = 2
    for number in range(3, len(is_composite)):
        if not is_composite[number]:
            widest = max(widest, number - previous)
            previous = number
    print(previous, widest)


main()
