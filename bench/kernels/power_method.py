"""Small calls in a loop: the largest eigenvalue of a matrix that is never stored."""


def entry(row: int, column: int) -> float:
    return 1.0 / (1 + row + column + abs(row - column) // 2)


def apply(vector: list[float]) -> list[float]:
    result = []
    for row in range(len(vector)):
        total = 0.0
        for column, value in enumerate(vector):
            total += entry(row, column) * value
        result.append(total)
    return result


def main() -> None:
    vector = [1.0] * 500
    for _ in range(24):
        vector = apply(vector)
        largest = max(vector)
        vector = [value / largest for value in vector]
    print(round(largest, 9))


main()
