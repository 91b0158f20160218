"""Float kernels over lists: elimination, a matrix product and heat diffusion."""

import math

Matrix = list[list[float]]


def solve(matrix: Matrix, right: list[float]) -> list[float]:
    size = len(matrix)
    rows = [row + [value] for row, value in zip(matrix, right)]
    for column in range(size):
        best = max(range(column, size), key=lambda index: abs(rows[index][column]))
        rows[column], rows[best] = rows[best], rows[column]
        pivot = rows[column]
        for row in rows[column + 1:]:
            factor = row[column] / pivot[column]
            for k in range(column, size + 1):
                row[k] -= factor * pivot[k]
    answer = [0.0] * size
    for i in reversed(range(size)):
        answer[i] = (rows[i][size] - sum(rows[i][k] * answer[k] for k in range(i + 1, size))) / rows[i][i]
    return answer


def multiply(left: Matrix, right: Matrix) -> Matrix:
    size = len(left)
    product = [[0.0] * size for _ in range(size)]
    for i in range(size):
        for j in range(size):
            total = 0.0
            for k in range(size):
                total += left[i][k] * right[k][j]
            product[i][j] = total
    return product


def diffuse(plate: Matrix, rounds: int) -> None:
    for _ in range(rounds):
        for i in range(1, len(plate) - 1):
            above, row, below = plate[i - 1], plate[i], plate[i + 1]
            for j in range(1, len(row) - 1):
                row[j] = 0.25 * (above[j] + below[j] + row[j - 1] + row[j + 1])


def make(size: int) -> Matrix:
    return [[math.sin(i * j + 1) + (size if i == j else 0) for j in range(size)] for i in range(size)]


def main() -> None:
    print(round(sum(solve(make(280), [1.0] * 280)), 9))
    print(round(multiply(make(190), make(190))[7][9], 9))
    plate = make(300)
    diffuse(plate, 35)
    print(round(plate[150][150], 9))


main()
