import json
import pstats

from processes import run, write

write("work.py", """
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def sign(n):
        if n < 0:
            return -1
        return 1

    def evens():
        for n in range(6000):
            if n % 2 == 0:
                yield sign(n)

    print(fibonacci(12), sum(evens()))
""")

assert run("-m", "cProfile", "-o", "profile", "work.py").stdout == "144 3000\n"
calls = {name: row[:2] for (_, _, name), row in pstats.Stats("profile").stats.items()}
assert calls["fibonacci"] == (1, 465) and calls["sign"] == (3000, 3000) and calls["evens"] == (3001, 3001), calls
assert calls["<built-in method builtins.sum>"] == (1, 1), calls

assert run("-m", "coverage", "run", "--branch", "work.py").stdout == "144 3000\n"
run("-m", "coverage", "json")
with open("coverage.json") as file:
    report = json.load(file)["files"]["work.py"]
assert report["executed_lines"] == [1, 2, 4, 5, 7, 9, 10, 11, 12, 14], report
assert report["missing_lines"] == [6] and report["missing_branches"] == [[5, 6]], report
