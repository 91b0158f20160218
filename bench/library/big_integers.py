"""Large ints: digits of e, a primality search, Fibonacci numbers and exact fractions."""

import math
from fractions import Fraction


def digits_of_e(count: int) -> str:
    term = total = 10 ** (count + 10)
    divisor = 1
    while term:
        term //= divisor
        total += term
        divisor += 1
    return str(total)[:count]


def next_probable_prime(n: int) -> int:
    while math.gcd(n, 30030) != 1 or pow(2, n - 1, n) != 1:
        n += 1
    return n


a, b = 0, 1
for _ in range(100_000):
    a, b = b, a + b
print(a.bit_length(), math.isqrt(a) % 10 ** 9, [digits_of_e(count)[-5:] for count in range(500, 4001, 500)])
print(next_probable_prime(2 ** 900) - 2 ** 900)
print(float(sum(Fraction(1, n * n) for n in range(1, 6000))))
