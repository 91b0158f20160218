"""Floats survive a trip through text, and are written, read and rounded exactly as by CPython."""
import math
import struct
from decimal import Context, Decimal

from properties import compare_with_cpython, outcome

EXACT = Context(prec=2000)


def make_float(random):
    number = random.choice((
        struct.unpack("d", random.randbytes(8))[0], math.ldexp(1, random.randint(-1074, 1023)),
        float(f"1e{random.randint(-324, 308)}"), random.randint(-10 ** 6, 10 ** 6) / 10 ** random.randint(0, 8),
        random.randint(-999, 999) / 8, random.choice((0.0, -0.0, math.inf, 5e-324, 2.0 ** 53, 1e16, 1e-4))))
    return math.nextafter(number, random.choice((number, number, math.inf, -math.inf)))


def make_specification(random):
    parts = ("", "", "*^", "0=", "<"), ("", "+", " "), ("", "z"), ("", "#"), ("", "0"), ("", "12"), ("", ",", "_")
    precision = random.choice(("", f".{random.randint(0, 25)}"))
    return "".join(map(random.choice, parts)) + precision + random.choice(("", *"eEfFgG%"))


def cases(random):
    while True:
        number = make_float(random)
        if not math.isnan(number):
            for back in *map(float, (repr(number), f"{number:.17g}", Decimal(number))), float.fromhex(number.hex()):
                assert struct.pack("d", back) == struct.pack("d", number), number
        yield number.hex(), repr(number), complex(number, -number), outcome(int, number)
        specification, places = make_specification(random), random.randint(-20, 20)
        yield number.hex(), specification, outcome(format, number, specification)
        template = f"%{random.choice(('', '#', '+', '08'))}.{abs(places)}{random.choice('efg')}"
        yield number.hex(), template, template % number, outcome(round, number, places), outcome(round, number)
        if math.isfinite(number):  # Halfway to the next float, and a hair to either side.
            middle = EXACT.add(Decimal(number), EXACT.divide(Decimal(math.ulp(number)), 2))
            yield number.hex(), [float(str(near)).hex()
                                 for near in (EXACT.next_minus(middle), middle, EXACT.next_plus(middle))]
        text = "".join(random.choices("0123456789" * 2 + ".e-+_ x", k=random.randint(1, 12)))
        yield text, outcome(float, text), outcome(float.fromhex, text), outcome(complex, text + "j")


compare_with_cpython(cases, 30_000)
