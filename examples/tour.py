"""A short tour of Imugi: CPython's object model, running on a register machine."""

import sys

import imugi

namespace: dict[str, object] = {"sys": sys}


def section(title: str, *paragraph: str) -> None:
    print(f"\n{title}\n{'=' * len(title)}", *paragraph, "", sep="\n")


def prompt(*lines: str) -> None:
    """Run each line by itself, as the interactive prompt would."""
    for line in lines:
        print(">>>", line)
        exec(compile(line, "<tour>", "single"), namespace)


def swap(a: int, b: int) -> int:
    b, a = a, b
    return a - b


def total_length(words: list[str]) -> int:
    total = 0
    for word in words:
        total += len(word)
    return total


section("Identity",
        "Every value is an object with an address. The ints from -5 to 256 are made once; others are made",
        "afresh, except that equal constants compiled together are shared.")
prompt("a = 256", "b = 256", "a is b", "a = 257", "b = 257", "a is b", "a = 257; b = 257; a is b")

section("Interning",
        "String constants that look like names are interned, so that they compare by address. The compiler",
        "folds 'foo' + 'bar' into one such constant; a string built at run time is a new object.")
prompt("s = 'foobar'", "t = 'foo' + 'bar'", "s is t", "t = ''.join(['foo', 'bar'])", "s is t", "s is sys.intern(t)")

section("Reference counts", "An object is freed the moment its last reference goes.")
prompt("Noisy = type('Noisy', (), {'__del__': lambda self: print('freed')})", "x = y = Noisy()",
       "sys.getrefcount(x)  # x, y and the argument", "del x", "del y")

section("Digits", "An int is a sign and as many 30-bit digits as it needs, four bytes each.")
prompt("[sys.getsizeof(2 ** bits) for bits in (29, 30, 60, 90)]",
       "[10 ** 20 >> shift & 2 ** 30 - 1 for shift in (0, 30, 60)]")

section("Two machines",
        "The compiler emits CPython 3.11's stack bytecode. What runs is register code, lowered from that on the",
        "first call. Its operands name variables directly, so nothing is pushed or popped.")
imugi.dis(swap)

section("Inline caches", "As code runs, its instructions specialise to what they meet. A loop before it has run:")
imugi.dis(total_length)
total_length(["register", "machine"] * 100)
print("\nAnd after. The call of len has become one instruction, at which the GIL cannot change hands.\n")
imugi.dis(total_length)

section("Next", "docs/lessons/ has five short lessons. To step through a program in a browser:", "",
        "    build/imugi -m imugi trace examples/sharing.py -o page.html")
