"""Compiled code notices whatever it has taken for granted changing, even while it runs."""
from compiling import check_like_cpython

check_like_cpython("""
    import builtins, math
    class Base:
        scale = 2
        def __init__(self): self.first, self.second = 1, 20
        def size(self): return self.scale
        @property
        def area(self): return 3
    class Shape(Base): pass
    class Other:
        def __init__(self): self.second, self.first = 300, 4000
    def offset(n=1): return n
    limit = 5

    def measure(shape, edit):
        total = 0
        for n in range(30_000):
            if n == 25_000: exec(edit, globals(), {"shape": shape})
            total += shape.size() + shape.area + shape.first + offset() + limit + len("ab") + math.floor(2.5)
        return total

    code = measure.__code__
    for edit in ("Base.scale = 7", "Shape.size = lambda self: 11", "shape.size = lambda: 13",
                 "vars(shape)['first'] = 9", "Base.area.__init__(lambda self: 17)", "offset.__defaults__ = (19,)",
                 "globals()['limit'] = 23", "offset.__code__ = (lambda n: 29).__code__",
                 "builtins.len = lambda text: 31", "math.floor = math.ceil",
                 "Shape.__getattribute__ = lambda self, name: 37 if name != 'size' else int",
                 "del Shape.__getattribute__",
                 "other = Other(); other.__class__ = Shape; shape.__dict__ = vars(other)"):
        measure.__code__ = code.replace()
        print(measure(Shape(), edit))

    def first_of(shape): return shape.first
    class Plain(Base): pass
    for _ in range(30_000): first_of(Plain())
    other = Other()
    other.__class__ = Plain
    print(first_of(other))
""", ["first_of"])

check_like_cpython("""
    chr(255)
    def character(n): return chr(n) + "\\xe1\\xe2"[n % 2]
    print(sum(ord(character(n % 256)[0]) for n in range(30_000)))
""", ["character"])

# len(), abs(), round() and slicing are expected to change nothing, and here no Python code runs to say otherwise.
check_like_cpython("""
    items = []
    class Popper: __len__ = __abs__ = __round__ = __index__ = items.pop
    def sizes(items, popper):
        items += 1, 1, 1, 1
        return (len(items), len(popper), len(items), abs(popper), len(items), round(popper), len(items), "ab"[popper:],
                len(items))
    print({sizes(items, Popper()) for _ in range(9000)})
""", ["sizes"])
