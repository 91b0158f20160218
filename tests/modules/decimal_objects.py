# Decimals and contexts as objects: their reprs, errors, subclasses, pickles and scopes.
import contextvars
import copy
import decimal
import numbers
import pickle
import signal
import sys
import threading
from decimal import Context, Decimal, getcontext, localcontext, setcontext


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(repr(error))


class Money(Decimal):
    pass


print(getcontext(), decimal.BasicContext, getcontext().traps, sep="\n")
print(isinstance(Decimal(1), numbers.Number), isinstance(Decimal(1), numbers.Real))
for value in " 1_000.50\n", "\u0661\u0662.\u0663", "1e", ".", "1e9999999999999999999", (1, [4, 2], -1), 0.1, None:
    show(lambda: Decimal(value))
show(lambda: Decimal(0) / 0)
show(lambda: divmod(Decimal(1), 0))
show(lambda: Decimal("9e999999") * 10)
show(lambda: Decimal(1) + 1.0)
show(lambda: Decimal("NaN") < 1)
show(lambda: Decimal("1.05") ** -360)
show(lambda: Decimal(4) ** Decimal("0.5"))
print(getcontext())
print({Decimal("2.50"): "equal keys"}[2.5], Decimal(-2**70))
print(f"{Decimal('-1234567.891'):016,.2f} {Decimal('-Inf'):=12} {Decimal('NaN'):06%}")

money = Money("1.10")
money.currency = "EUR"
print(type(money + 1), type(Money.from_float(0.5)), type(Decimal(money)), copy.deepcopy(money) is money)
for original in money, Decimal("-sNaN12"), Context(prec=5, traps=[decimal.Inexact]):
    restored = pickle.loads(pickle.dumps(original))
    print(type(restored).__name__, repr(restored))

flags = Context().flags  # They outlive their context.
flags[decimal.Rounded] = 1
print([key.__name__ for key, is_set in flags.items() if is_set], flags == flags.copy())
show(lambda: setattr(getcontext(), "prec", 0))
show(lambda: delattr(getcontext(), "traps"))

with localcontext(prec=3) as outer:
    contextvars.copy_context().run(setcontext, Context(prec=7))
    thread = threading.Thread(target=lambda: print(Decimal(2) / 3))
    thread.start()
    thread.join()
    print(Decimal(2) / 3, getcontext() is outer)
print(getcontext().prec)

# Exact work stays cheap at any precision and exponent, and the rest is refused.
with localcontext(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN):
    huge = Decimal("1e999999999999999999")
    print(Decimal(1) / 64, Decimal("1e100").sqrt(), Decimal(400) ** -1, len(str(Decimal(2) ** 100_000)), hash(huge))
    for action in (lambda: Decimal(1) / 3, Decimal(2).sqrt, Decimal(1).next_plus,
                   lambda: huge + 1, lambda: int(huge), lambda: f"{huge:f}", lambda: huge * 10):
        show(action)
    if sys.implementation.name == "imugi":  # CPython works on some of these until its memory is gone.
        for action in Decimal(2).ln, Decimal(1).exp, lambda: Decimal(2) ** 10**17, lambda: 2 ** Decimal("0.3"):
            try:
                raise AssertionError(action())
            except MemoryError:
                pass
with localcontext(Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN):
    print(huge + 1, huge.ln(), (-huge).exp(), Decimal("2e18").exp(), Decimal("0.5") ** huge, huge ** Decimal("0.5"))

# A long calculation sees signals.
if sys.implementation.name == "imugi":
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for action in Decimal(2).ln, Decimal(1).exp, lambda: 3 ** Decimal("0.3"), lambda: Decimal(7) ** 10**7:
        try:
            with localcontext(prec=10**8, Emax=10**8):
                signal.setitimer(signal.ITIMER_REAL, 0.002)
                raise AssertionError(action().adjusted())
        except KeyboardInterrupt:
            pass
