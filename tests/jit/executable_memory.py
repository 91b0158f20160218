"""No page is writable and executable, code goes with its function, and without such memory the interpreter runs."""
from compiling import report_of, run_in

run_in("always", """
    def permissions():
        with open("/proc/self/maps") as file:
            return [(line.split()[1], len(line.split()) == 5) for line in file]
    for _ in range(3): found = permissions()
    assert ("r-xp", True) in found
    assert not any("wx" in rights for rights, _ in found)
""")

# Kept, these functions' code is over the limit. Dropped, it never adds up.
MAKER = """
    body = "".join(f"    x = x * {n} + items[{n % 3}] if x > {n} else x - 0.5\\n" for n in range(60))
    kept = []
    for _ in range(%d):
        names = {}
        exec(f"def f(x, items):\\n{body}    return x", names)
        for _ in range(3): names["f"](99.5, [1.0, 2.0, 3.0])
        kept.append(names["f"] if %s else names.clear())
""".replace("% 3", "%% 3")
run_in("always", MAKER % (1500, False), "--max-memory=24M")
run_in("off", MAKER % (800, True), "--max-memory=24M")
assert "LimitError" in run_in("always", MAKER % (800, True), "--max-memory=24M", status=3).stderr

# A seccomp filter makes mprotect() refuse PROT_EXEC.
FORBIDDEN = """
    import ctypes, errno, struct
    LOAD, IF_EQUAL, IF_ANY, RETURN, MPROTECT = 0x20, 0x15, 0x45, 0x06, 10
    rules = [(LOAD, 0, 0, 0), (IF_EQUAL, 0, 3, MPROTECT), (LOAD, 0, 0, 32), (IF_ANY, 0, 1, 4),
             (RETURN, 0, 0, 0x50000 | errno.EACCES), (RETURN, 0, 0, 0x7fff0000)]
    table = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(38, 1, 0, 0, 0) == 0 and prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(table))) == 0
    def total(n): return sum(i * i for i in range(n))
    assert total(200_000) == 2666646666700000
"""
assert "interpreted total.<locals>.<genexpr>: the system gives no executable memory" in report_of(FORBIDDEN)
