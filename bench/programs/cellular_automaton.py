"""Tuples, unpacking, sets and dicts: the game of life, then the islands that it leaves."""

Cell = tuple[int, int]
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def step(alive: set[Cell]) -> set[Cell]:
    neighbours: dict[Cell, int] = {}
    for x, y in alive:
        for dx, dy in AROUND:
            cell = x + dx, y + dy
            neighbours[cell] = neighbours.get(cell, 0) + 1
    return {cell for cell, count in neighbours.items() if count == 3 or count == 2 and cell in alive}


def count_islands(alive: set[Cell]) -> int:
    unseen = set(alive)
    islands = 0
    while unseen:
        islands += 1
        frontier = [unseen.pop()]
        while frontier:
            x, y = frontier.pop()
            for dx, dy in AROUND:
                if (x + dx, y + dy) in unseen:
                    unseen.remove((x + dx, y + dy))
                    frontier.append((x + dx, y + dy))
    return islands


def main() -> None:
    alive = {(x, y) for x in range(90) for y in range(90) if (x * x * 7 + y * 13 + x * y * y) % 23 < 9}
    for generation in range(600):
        alive = step(alive)
        if generation % 4 == 0:
            islands = count_islands(alive)
    print(len(alive), islands)


main()
