"""Whatever looks at compiled and inlined calls finds the frames, values and counts that CPython would have."""
from compiling import check_like_cpython

check_like_cpython("""
    import gc, sys, traceback

    class Point:
        def __init__(self, x): self.x = x

    def inner(n, pair, point):
        if n % 20_000 == 19_999:
            frame = sys._getframe()
            print(frame.f_lineno, frame.f_back.f_lineno, frame.f_locals["pair"], vars(frame.f_back.f_locals["point"]))
            print(frame.f_back.f_locals["half"] is pair[1], sys.getrefcount(point), point in gc.get_objects())
        return 100 // (n - 59_998)

    def outer(n):
        half = n / 2
        point = Point(n * 1000)
        return inner(n, (n, half), point)

    def run():
        for n in range(60_000): outer(n)

    try: run()
    except ZeroDivisionError as error:
        print([(entry.name, entry.lineno) for entry in traceback.extract_tb(error.__traceback__)])
""", ["inner", "outer", "run"])

check_like_cpython("""
    import sys
    events = []
    def trace(frame, event, argument):
        events.append((frame.f_code.co_name, event, frame.f_lineno))
        return trace
    def step(n):
        return n + 1
    def run():
        for n in range(50_000):
            if n == 40_000: sys.settrace(trace)
            step(n)
            if n == 40_001: sys.settrace(None)
    run()
    print(events)
""", ["run", "step"])

check_like_cpython("""
    import sys
    def depth(n):
        try: return through(n + 1)
        except RecursionError: return n
    def through(n): return depth(n)
    print({depth(0) for _ in range(100)})
    sys.setrecursionlimit(300_000)
    def down(n): return 0 if n == 0 else 1 + down(n - 1)
    print([down(250_000) for _ in range(3)])
""", ["through", "down"])
