"""Sets iterate in CPython's order after any sequence of operations."""
import operator

seed = 1


def draw(limit):
    global seed
    seed = (seed * 1103515245 + 12345) % 2 ** 31
    return (seed >> 8) % limit


operations = [
    operator.or_, operator.and_, operator.sub, operator.xor, operator.ior, operator.iand, operator.isub, operator.ixor,
    lambda a, b: a.union(list(b)), lambda a, b: a.intersection(list(b)), lambda a, b: a.difference(list(b)),
    lambda a, b: a.symmetric_difference(list(b)), lambda a, b: a.update(dict.fromkeys(b)) or a,
    lambda a, b: [a.pop() for _ in range(len(a) // 2)] and a or a, lambda a, b: set(a),
    lambda a, b: [a.discard(n) or a.add(n + 1) for n in b] and a or a,
    lambda a, b: dict.fromkeys(a).keys() & b, lambda a, b: dict.fromkeys(a).keys() | b,
]
for index, operation in enumerate(operations):
    digest = 0
    for _ in range(60):
        current = {draw(300) * 8 for _ in range(draw(120))}
        for _ in range(3):
            current = operation(current, {draw(300) * 8 for _ in range(draw(60))})
            digest = hash((digest, tuple(current), frozenset(current)))
    print(index, digest)
