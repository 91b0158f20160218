# The native decimal module gives the results and flags of the library's Python one, on seeded random operations.
# An argument gives another number of rounds.
import _decimal
import _pydecimal
import fractions
import math
import operator
import random
import sys

rng = random.Random(754)
ROUNDINGS = [name for name in dir(_decimal) if name.startswith("ROUND_")]
UNARY = """abs copy_abs copy_negate create_decimal is_normal is_subnormal logb logical_invert minus next_minus next_plus
    normalize number_class plus sqrt to_eng_string to_integral_exact to_integral_value to_sci_string""".split()
BINARY = """add compare compare_signal compare_total compare_total_mag copy_sign divide divide_int logical_and
    logical_or logical_xor max max_mag min min_mag multiply next_toward quantize remainder remainder_near rotate
    same_quantum scaleb shift subtract""".split()
CONVERSIONS = [int, float, round, math.floor, math.ceil, bool, repr, lambda x: x.is_nan() or hash(x),
               lambda x: tuple(x.as_tuple()), lambda x: x.as_integer_ratio(), lambda x: round(x, 2)]


def digits():
    # The lengths straddle one machine word, the inline limbs, and what lies beyond.
    length = rng.choice([1, 1, 2, 3, 5, 9, 18, 19, 20, 28, 38, 39, 57, 58, 77, 78, 116, 330])
    return "".join(rng.choices(rng.choice(["0123456789", "0123456789", "01", "9", "09", "05", "00001"]), k=length))


def number():
    sign = rng.choice(["", "", "-"])
    if rng.random() < 0.06:
        return sign + rng.choice(["Inf", "NaN", "sNaN", "NaN" + digits(), "sNaN7", "0", "0E-40", "0E+40", "1.000"])
    return f"{sign}{digits()}E{rng.choice([0, 0, -2, rng.randint(-9, 9), rng.randint(-160, 160)])}"


def moderate():
    text = digits()
    return f"{text}E{rng.randint(-3, 2) - len(text)}"


def outcome(module, settings, action, operands):
    with module.localcontext(module.Context(traps=[], flags=[], **settings)) as context:
        values = [module.Decimal(text) for text in operands]
        try:
            result = getattr(context, action)(*values) if isinstance(action, str) else action(*values)
        except (ValueError, OverflowError, TypeError) as error:
            result = type(error)
        return repr(result), sorted(signal.__name__ for signal, is_set in context.flags.items() if is_set)


def check(settings, action, *operands):
    ours, theirs = (outcome(module, settings, action, operands) for module in (_decimal, _pydecimal))
    assert ours == theirs, (settings, action, operands, ours, theirs)


for _ in range(int(sys.argv[1]) if sys.argv[1:] else 100):
    precision = rng.choice([1, 2, 9, 19, 20, 28, 28, 50, 77, 78, 200])
    limit = precision + rng.choice([0, 100, 999_999, 999_999])
    settings = dict(prec=precision, rounding=rng.choice(ROUNDINGS), Emin=-limit, Emax=limit,
                    capitals=rng.randrange(2), clamp=int(rng.random() < 0.2))
    for name in UNARY:
        check(settings, name, number())
    for name in BINARY:
        check(settings, name, number(), number())
    for conversion in CONVERSIONS:
        check(settings, conversion, number())
    check(settings, "divmod", number(), number().replace("Inf", "7"))  # _pydecimal does not round x % Infinity here.
    check(settings, "fma", number(), number(), number())
    check(settings, "power", digits(), digits(), digits())
    for name in "exp", "ln", "log10":
        check(settings, name, rng.choice(["", "-"]) + moderate())
    check(settings, "power", moderate(), rng.choice(["0.5", "-0.25", "1E-40", f"{rng.uniform(-50, 50):.4f}1"]))
    # CPython's two modules can differ in the last digit of an inexact integer power, so these are exact.
    check(dict(settings, prec=4000, Emin=-9999, Emax=9999, clamp=0), "power", moderate(), str(rng.randrange(12)))

    other = rng.choice([rng.randint(-9, 9), rng.uniform(-9, 9), math.inf, int(digits())])
    for comparison in operator.eq, operator.lt, operator.ge:
        check(settings, comparison, number(), number())
        check(settings, lambda x: comparison(x, other), number())
    ratio, text = fractions.Fraction(int(digits()), int(digits()) + 1), moderate()
    assert (_decimal.Decimal(text) < ratio) == (fractions.Fraction(text) < ratio)

    padding = rng.choice(["", "<", "*^", "0=", "\u20ac>"]) + rng.choice(["", "+", " "]) + rng.choice(["", "z"])
    width = rng.choice(["", "12", "33"] if set(padding) & set("<^=>") else ["", "12", "012", "033"])
    spec = padding + width + rng.choice(["", ","]) + rng.choice(["", ".0", ".2", ".30"]) + rng.choice(["", *"eEfFgG%"])
    check(settings, lambda x: x.is_finite() and format(x, spec), number())
