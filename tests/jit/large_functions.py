"""A function that would take the compiler too long, or too deep, is left to the interpreter."""
from compiling import report_of

TOO_LARGE = "interpreted f: it is too large"


def report(body):
    source = f"def f(a):\n{body} for _ in range(2): pass\n return a"
    return report_of(f"exec({source!r})\nfor _ in range(3): f(list)", "always")


assert "compiled f" in report(" a = a, a\n" * 45)
assert TOO_LARGE in report(" a = a,\n" * 3000)
assert TOO_LARGE in report("".join(f" v{n} = a()\n" for n in range(3000)))
