# What a trace records: real counts, births and deaths, without changing what the program does.
from processes import run
from traces import recording, trace


def tell(source, *options):
    """Print what has changed at the start of each line."""
    trace(source, *options)
    data = recording()
    print("\n".join(line for line in data["lines"] if line), end="\n--\n")
    shown, pictures, events, told = {}, {}, [], None

    def describe(serial):
        kind, text, _, _, mark = pictures[serial]
        return " ".join(filter(None, [f"#{serial}", kind, text, mark and f"({mark})"]))

    for code, _, starts_line, _, frames, _, changed, hidden, born, died, _, raised in data["steps"]:
        shown = {serial: count for serial, count in shown.items() if serial not in hidden}
        for serial, picture, count in changed:
            shown[serial], pictures[serial] = count, data["pictures"][picture]
        events += [f"new {describe(serial)}" for serial in born] + [f"freed #{serial}" for serial in died]
        events += [f"raised {raised}"] if raised else []
        if not starts_line and code >= 0:
            continue
        names = [f"{name or '(stack)'} -> #{target}" for frame in frames for name, target in data["pictures"][frame][2]]
        objects = [describe(serial) + ("" if pictures[serial][4] in ("cached", "singleton") else f" x{count}")
                   + "".join(f" {name}:#{target}" for name, target in pictures[serial][2])
                   for serial, count in sorted(shown.items()) if pictures[serial][0] not in ("module", "built-in")]
        if events or (names, objects) != told:
            print(" | ".join(", ".join(part) for part in (events, names, objects) if part))
        events, told = [], (names, objects)
    print()


tell("""
    a = [256, 'some_word_of_ours']
    b = a
    n = a[0] + 1 + 1
    del a
    del b
    """)
tell("a = 257\nb = 257\n")
tell("a = 257\nb = 257\nc = 258; d = 258\ndel a\n", "--prompt")
tell("""
    import gc
    ring = []
    ring.append(ring)
    del ring
    gc.collect()
    """)
tell("""
    def f(item):
        raise KeyError('이무기')
    try:
        f({1.5: ()})
    except KeyError:
        pass
    """)

# The program sees the same counts and moments of death as without a trace, and none of its methods is called.
SPY = """
    import sys, weakref
    class Spy:
        __slots__ = ('label', '__dict__', '__weakref__')
        def __del__(self): print('freed', self.label)
        def __repr__(self): print('repr was called')
        def __getattr__(self, name): print('getattr was called')
    class Loud(int):
        __repr__ = __str__ = Spy.__repr__
    def make(label):
        spy = Spy()
        spy.label, spy.number = label, Loud(7)
        print(sys.getrefcount(spy), sys.getrefcount(spy.number))
        return spy
    def holding(spy):
        yield
    make(1)
    pair = [make(2), {make(3): make(4)}]
    reference = weakref.ref(pair[0])
    del pair
    print(reference())
    for _ in holding(make(5)): break
    try:
        [make(6), make(7), 1 / 0]
    except ZeroDivisionError:
        print('caught')
    n = 77
    before = sys.getrefcount(77)
    m = n
    print(sys.getrefcount(77) - before)
    """
output = trace(SPY).stdout
assert output == run("program.py").stdout and output.count("freed") == 7 and "called" not in output, output
assert "".join(step[-2] for step in recording()["steps"]) == output
assert any(picture[0] == "Spy" and [name for name, _ in picture[2]] == ["label", "number"]
           for picture in recording()["pictures"])

# Large things are cut short.
trace("big = list(range(1000, 2000)), 'x' * 10 ** 6, 10 ** 5000\ngrid = [[[] for _ in 'x' * 12] for _ in 'x' * 12]")
pictures = recording()["pictures"]
assert any(picture[1] == "1000 items" and len(picture[2]) == 12 and picture[3] == 988 for picture in pictures)
assert max(len(picture[1]) for picture in pictures) < 50
assert any(target == -1 for picture in pictures for _, target in picture[2])
