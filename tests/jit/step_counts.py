"""A limit on steps stops a program at the same place in every mode."""
from compiling import MODES, run_in

PROGRAM = """
    import os
    class Box:
        def __init__(self, value): self.value = value
        def __add__(self, other): return Box(self.value + other)
        @property
        def half(self): return self.value // 2
    def numbers(count):
        yield from range(count)
        yield count
    async def twice(n): return 2 * n
    async def waiting(n): return await twice(n)
    def work(n, table, seen):
        table[n % 50, "key"] = table.get(n % 7, 0) + (Box(n) + 1).half
        seen.add(n % 30)
        text = f"{n}" + "abc"[n % 3]
        try: waiting(n).send(None)
        except StopIteration: pass
        while n % 5: n -= 1
        pairs = [a + b for a, b in zip((1, 2), [3, 4])] + [i for i, _ in enumerate(text)]
        return sum(numbers(3)) + max(n, 3) + len(pairs[1:]) + (n in seen) + (n in pairs) + isinstance(n, (str, int))
    def main():
        table, seen = {}, set()
        for n in range(10**9):
            work(n, table, seen)
            for item in numbers(2): pass
            if n % 1000 == 0: os.write(1, b"%d " % n)
    main()
"""
for limit in 3_000_000, 3_000_017, 3_000_031:
    results = [run_in(mode, PROGRAM, f"--max-steps={limit}", status=3) for mode in MODES]
    assert "20000 " in results[0].stdout
    outputs = {(done.stdout, done.stderr) for done in results}
    assert len(outputs) == 1, [(output[-20:], errors) for output, errors in outputs]
