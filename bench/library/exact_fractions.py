"""fractions: exact probabilities of dice, and solving a linear system without rounding."""

from fractions import Fraction

odds = {0: Fraction(1)}
for _ in range(60):
    following: dict[int, Fraction] = {}
    for total, chance in odds.items():
        for face in range(1, 7):
            following[total + face] = following.get(total + face, 0) + chance * Fraction(face, 21)
    odds = following
print(float(max(odds.values())), sum(odds.values()))

SIZE = 62
rows = [[Fraction(1, i + j + 1) for j in range(SIZE)] + [Fraction(i % 3)] for i in range(SIZE)]
for i in range(SIZE):
    rows[i] = [value / rows[i][i] for value in rows[i]]
    for k in range(SIZE):
        if k != i:
            rows[k] = [value - rows[k][i] * pivot for value, pivot in zip(rows[k], rows[i])]
print(rows[0][-1] % 1000)
