"""Tuples, dicts and a heap: the cheapest path across hilly ground."""

import heapq

Point = tuple[int, int]


def cheapest(costs: dict[Point, int], start: Point, goal: Point) -> int:
    best = {start: 0}
    frontier = [(0, start)]
    while frontier:
        spent, here = heapq.heappop(frontier)
        if here == goal:
            return spent
        if spent > best[here]:
            continue
        x, y = here
        for there in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if there in costs:
                total = spent + costs[there]
                if there not in best or total < best[there]:
                    best[there] = total
                    heapq.heappush(frontier, (total, there))
    raise ValueError("no path")


SIZE = 240


def main() -> None:
    ground = {(x, y): 1 + (x * x + 3 * x * y + y) % 9 for x in range(SIZE) for y in range(SIZE)}
    print([cheapest(ground, (0, y), (SIZE - 1, SIZE - 1 - y)) for y in (0, 60, 180, 239)])


main()
