"""What compiled code concludes from the bounds of a word also holds for the ints that do not fit one."""
from compiling import check_like_cpython

check_like_cpython("""
    from sys import maxsize
    def product(a, b): return a * b > maxsize
    def checked(n): return isinstance(n, int) and n > maxsize
    def either(a, b, multiplies): return (a * b if multiplies else a + b) > maxsize
    def shifted(a, b): return a * b >> 62 < 2
    def converted(n):
        if isinstance(n, int): float(n)
    def stepped(step, stop):
        if step + 1 > 5 and stop < 100:
            for _ in range(0, stop, step): pass
            return 0
        return step * 2
    for n in range(9000):
        product(n, 3), checked(n), either(n, 2, n & 1), shifted(n, 2), converted(n), stepped(7 + n % 3, 50 + n % 100)
    print(product(2**40, 2**40), checked(2**70), either(2**40, 2**40, 1), shifted(2**40, 2**40))
    print(stepped(2**62 + 5, 200))
    try: converted(10**400)
    except OverflowError as error: print(error)
""", ["product", "checked", "either", "shifted", "converted", "stepped"])
