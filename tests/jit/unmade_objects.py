"""An object that compiled code never makes, or makes late, behaves like the one that it stands for."""
from compiling import check_like_cpython

check_like_cpython("""
    def at(items, index): return items[index]
    def pick(a, b, is_far): return at((a, b), -5000) if is_far else at((a, b), 1)
    misses = 0
    for n in range(20_000):
        try: pick(n, 2, n % 500 == 3)
        except IndexError: misses += 1
    print(misses)

    order = []
    class Noisy:
        def __init__(self, name): self.name = name
        def __del__(self): order.append(self.name)
    def abandon():
        for a, b in zip([Noisy("a"), Noisy("b")], [Noisy("c"), Noisy("d")]):
            del a, b
            break
    print({(order.clear(), abandon(), "".join(order))[2] for _ in range(5000)})

    def renamed():
        global __name__
        __name__ = "before"
        function = lambda: 0
        __name__ = "after"
        return function.__module__
    print({renamed() for _ in range(5000)})
""", ["pick", "abandon", "renamed"])

# The builder forgets its oldest facts, here that x is bound.
check_like_cpython("""
    class Point:
        def __init__(self, x): self.x = x
    exec("def late(a, binds):\\n if binds: x = a + 1.0\\n p = Point(x)\\n" + " a *= 1.5\\n" * 130 + " return p.x")
    total = 0
    for n in range(5000):
        try: total += late(1.0, n % 30 != 7)
        except UnboundLocalError: pass
    print(total)
""", ["late"])
