"""Ints in lists: edit distance, a knapsack and a sieve."""


def edit_distance(a: str, b: str) -> int:
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
        above = row
    return above[-1]


def knapsack(items: list[tuple[int, int]], room: int) -> int:
    best = [0] * (room + 1)
    for weight, value in items:
        for used in range(room, weight - 1, -1):
            candidate = best[used - weight] + value
            if candidate > best[used]:
                best[used] = candidate
    return best[room]


def count_primes(limit: int) -> int:
    is_prime = [True] * limit
    found = 0
    for n in range(2, limit):
        if is_prime[n]:
            found += 1
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
    return found


def main() -> None:
    print(edit_distance("".join("acgt"[n * n % 7 % 4] for n in range(900)), "gattaca" * 130))
    print(knapsack([(n * 37 % 91 + 5, n * 53 % 997) for n in range(500)], 6000))
    print(count_primes(1_500_000))


main()
