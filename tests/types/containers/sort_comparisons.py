"""The comparisons that a sort makes, and so its result under an inconsistent order, are CPython's."""


def numbers(count, seed):
    for _ in range(count):
        seed = (seed * 1103515245 + 12345) % 2 ** 31
        yield seed >> 16


class Watched:
    digest = 0

    def __init__(self, value):
        self.value = value

    def __lt__(self, other):
        Watched.digest = hash((Watched.digest, self.value, other.value))
        return self.value < other.value


for size in 5, 63, 64, 500, 3000:
    data = sorted(numbers(size, 1)) + list(numbers(size, 2)) + sorted(numbers(size, 3), reverse=True)
    assert [item.value for item in sorted(map(Watched, data))] == sorted(data)
    assert sorted(map(str, data)) == sorted(map(str, data), key=list)
    with_nan = sorted(float("nan") if n % 50 == 0 else n / 2 for n in data)
    print(size, Watched.digest, hash(tuple(x if x == x else -1 for x in with_nan)))

print(sorted(["b", "A", "a", "B"], key=str.lower, reverse=True), sorted([(1, "b"), (1, "a"), (0.5, "c")]))

for items, key in ([2, 1], lambda n: items.append(n) or n), ([2, "1"], None):
    try:
        items.sort(key=key)
    except (ValueError, TypeError) as error:
        print(error, items)
