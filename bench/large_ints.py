"""One operation, named by the last argument, on ints of 100,000 decimal digits."""

import sys

sys.set_int_max_str_digits(0)
a, b = 7 ** 118_329, 3 ** 209_590
MODULUS = 10 ** 9

if sys.argv[-1] == "multiply":
    print(sum(((a + n) * b) & 0xffff for n in range(150)))
elif sys.argv[-1] == "divide":
    product = a * b
    print(sum((product + n * b) // b % MODULUS for n in range(15)))
else:
    print([str(a + n)[-4:] for n in range(15)])
