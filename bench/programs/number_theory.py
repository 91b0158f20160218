"""Integer loops: a sieve, factorisation and Collatz chains."""


def smallest_factors(limit: int) -> list[int]:
    factors = list(range(limit))
    for prime in range(2, int(limit ** 0.5) + 1):
        if factors[prime] == prime:
            for multiple in range(prime * prime, limit, prime):
                if factors[multiple] == multiple:
                    factors[multiple] = prime
    return factors


def totient(number: int, factors: list[int]) -> int:
    result = number
    while number > 1:
        prime = factors[number]
        result -= result // prime
        while number % prime == 0:
            number //= prime
    return result


def chain_length(number: int) -> int:
    steps = 0
    while number != 1:
        number = number * 3 + 1 if number & 1 else number >> 1
        steps += 1
    return steps


def main() -> None:
    table = smallest_factors(300_000)
    print(sum(totient(number, table) for number in range(1, len(table))), max(range(1, 30_000), key=chain_length))


main()
