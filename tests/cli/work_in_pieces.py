"""Under a limit, long calls of libraries are made in pieces. The results are the same."""
import subprocess
import sys

WORK = """
import bz2, decimal, hashlib, lzma, math, random, sys, zlib
sys.set_int_max_str_digits(0)
random.seed(5)
def show(*values): print(hashlib.sha1(repr([hex(v) if type(v) is int else v for v in values]).encode()).hexdigest())
def number(digits): return random.getrandbits(30 * digits) * random.choice((1, -1))
for long, short in (70_000, 70_000), (140_000, 100), (90_000, 30_001), (66_000, 65_900), (80_000, 40_000):
    a, b = number(long), number(short)
    ones = (1 << 30 * long) - 1
    show(a * b, a * a, ones * ones, *divmod(a, b), *divmod(-a, b), *divmod(a * b, b), *divmod(ones, ones >> 15 * long))
a, common = abs(number(40_000)), number(8_300)
show(math.isqrt(a), math.isqrt(a * a), math.isqrt(a * a - 1), math.gcd(a, 0), math.gcd(a, 6))
show(math.gcd(common * number(300), common * number(200)), math.gcd(number(8_400), number(8_400)))
show((-7) ** 800_001, 2 ** 3_000_000, pow(3, abs(number(100)), number(110)), pow(-5, abs(number(40_000)), 1009))
show(str(a), f"{-10 ** 200_000:,}", int(str(-a)) == -a, int("1_2" * 90_000, 7))
decimal.getcontext().prec = 330_000
seventh = decimal.Decimal(1) / 7
show(str(seventh * seventh), str(1 / seventh), str(seventh.sqrt()))
data = random.randbytes(30_000) * 5 + bytes(100_000)
for module in zlib, bz2, lzma:
    show(module.compress(data), module.decompress(module.compress(data)) == data)
show(hashlib.pbkdf2_hmac("sha256", b"word", b"salt", 9, 70), hashlib.pbkdf2_hmac("sha1", b"", b"", 1))
show(hashlib.scrypt(b"word", salt=b"salt", n=16, r=2, p=2))
"""

plain, limited = (subprocess.run([sys.executable, *options, "-c", WORK], stdout=subprocess.PIPE, check=True).stdout
                  for options in ([], ["--max-time=1000"]))
assert plain.count(b"\n") == 15 and plain.splitlines() == limited.splitlines(), (plain, limited)
