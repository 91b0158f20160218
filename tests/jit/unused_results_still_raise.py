"""An operation whose result is dropped raises as it would have."""
from compiling import check_like_cpython

check_like_cpython("""
    from math import ceil, floor, inf, nan, sqrt
    for source in "int(x)", "floor(x)", "ceil(x)", "round(x)", "sqrt(x)", "1 / x", "1 % x", "1 << int(x)", "x ** 2":
        exec(f"def dropped(x): ({source}, 0)[1]")
        for odd in nan, inf, -1.0, 0.0, 1e200:
            dropped.__code__ = dropped.__code__.replace()
            try:
                for x in [1.5] * 5000 + [odd]: dropped(x)
            except (ValueError, ArithmeticError) as error:
                print(source, odd, type(error).__name__)
""", compiled=["dropped"])
