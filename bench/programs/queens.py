"""Backtracking with sets: the ways to place queens that do not attack each other."""


def count(size: int, row: int, columns: set[int], rising: set[int], falling: set[int]) -> int:
    if row == size:
        return 1
    found = 0
    for column in range(size):
        if column in columns or row + column in rising or row - column in falling:
            continue
        columns.add(column)
        rising.add(row + column)
        falling.add(row - column)
        found += count(size, row + 1, columns, rising, falling)
        columns.remove(column)
        rising.remove(row + column)
        falling.remove(row - column)
    return found


def main() -> None:
    print([count(size, 0, set(), set(), set()) for size in range(4, 12)])


main()
