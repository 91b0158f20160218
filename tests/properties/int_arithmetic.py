"""Ints on both sides of every boundary of digits (30 bits), words (32 and 64) and floats (53)."""
import math
import operator

from properties import compare_with_cpython, outcome

WIDTHS = sorted({8, 53, 1023, 1024, *range(0, 600, 30), *range(0, 600, 32), 2100, 3840})
OPERATORS = "+ - * // % / & | ^ < <= == != > >=".split()
# Through functions that grow hot, so that the specialised and compiled forms are tested too.
BINARY = {sign: eval(f"lambda a, b: a {sign} b") for sign in OPERATORS} | {
    "divmod": divmod, "gcd": math.gcd, "lcm": math.lcm, "min": min, "sum": lambda a, b: sum([a, b, a]),
    "< float": lambda a, b: (a < float(b), a == float(b)), "* float": lambda a, b: a * float(b),
    "<<": lambda a, b: a << b % 200, ">>": lambda a, b: a >> b % 700, ">> far": operator.rshift,
    "**": lambda a, b: hex(a ** (b % 5)), "pow": lambda a, b: pow(a, abs(a) % 99, b),
    "inverse": lambda a, b: pow(a, -1, b), "round": lambda a, b: round(a, -(b % 40)),
    "range": lambda a, b: (range(a, b, 7)[1:3], len(range(a, b)), a + 7 in range(a, b, 7)),
    "bytes": lambda a, b: a.to_bytes(b % 20, "big", signed=b % 3 == 0),
}
UNARY = {function.__name__: function for function in (
    operator.neg, operator.invert, abs, float, hash, str, hex, oct, bin, bool, math.isqrt, math.log2, int.bit_length,
    int.bit_count)} | {
    "text": lambda a: (int(f"{a:_}"), int(f"{a:#x}", 0), int(f"{a:o}", 8), f"{a:+,}", "%d" % a),
    "from_bytes": lambda a: int.from_bytes(abs(a).to_bytes(500, "little").rstrip(b"\0"), "little", signed=True),
    "cached": lambda a: (a + 1 - 1) is (a - 1 + 1), "index": lambda a: "abc"[a:] + "abc"[a],
}


def make_int(random):
    width = max(random.choice(WIDTHS[:random.choice((7, len(WIDTHS)))]) + random.randint(-1, 1), 0)
    magnitude = random.choice((1 << width, random.getrandbits(width), (1 << width) - (1 << random.randint(0, width))))
    return random.choice((1, -1)) * magnitude + random.choice((-1, 0, 0, 1))


def cases(random):
    while True:
        a, b = make_int(random), make_int(random)
        for name in random.sample(list(BINARY), 8):
            yield name, a, b, outcome(BINARY[name], a, b)
        for name in random.sample(list(UNARY), 2):
            yield name, a, outcome(UNARY[name], a)


compare_with_cpython(cases, 60_000)
