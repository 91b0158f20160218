"""Recursion: towers, partitions, merge sort and a game tree."""


def towers(disks: int, source: list[int], target: list[int], spare: list[int]) -> int:
    if disks == 0:
        return 0
    moves = towers(disks - 1, source, spare, target)
    target.append(source.pop())
    return moves + 1 + towers(disks - 1, spare, target, source)


def partitions(total: int, largest: int) -> int:
    if total == 0:
        return 1
    if total < 0 or largest == 0:
        return 0
    return partitions(total - largest, largest) + partitions(total, largest - 1)


def merge_sort(items: list[int]) -> list[int]:
    if len(items) <= 1:
        return items
    left, right = merge_sort(items[:len(items) // 2]), merge_sort(items[len(items) // 2:])
    merged = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]


def first_player_wins(piles: tuple[int, ...]) -> bool:
    for index, pile in enumerate(piles):
        for left in range(pile):
            if not first_player_wins(piles[:index] + (left,) + piles[index + 1:]):
                return True
    return False


def main() -> None:
    print(towers(20, list(range(20)), [], []))
    print(partitions(46, 46))
    print(merge_sort([n * 7919 % 100003 for n in range(150_000)])[::30_000])
    print(first_player_wins((2, 3, 4, 5, 1)))


main()
