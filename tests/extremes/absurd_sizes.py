"""A size that no machine could hold is refused at once, whichever word or digit it would overflow."""
from extremes import check_each, ending

SIZES = [2 ** 40, 2 ** 59, 2 ** 60, 2 ** 61 + 1, 2 ** 62, 2 ** 63 - 1, 2 ** 63, 2 ** 64 + 1, 10 ** 100]
REFUSALS = {"MemoryError", "OverflowError", "ValueError", "error", "UnpicklingError", "InvalidOperation"}
NAMES = {}
exec("import array, collections, decimal, hashlib, io, itertools, math, os, pickle, random, re, struct, zlib", NAMES)

CASES = """
'ab' * n; '\\u20ac\\U0001f375' * n; b'abcd' * n; bytearray(b'ab') * n; [0, 0] * n; (0, 0) * n; [0].__imul__(n)
bytearray(b'ab').__imul__(n); array.array('d', [0, 0]) * n; array.array('d', [0]).__imul__(n)
collections.deque([0, 0]) * n; bytes(n); bytearray(n); list(range(n)); tuple(range(n)); [*range(n)]
sorted(range(n)); list(itertools.repeat(0, n)); bytes(itertools.repeat(0, n)); ''.join(itertools.repeat('a', n))
'a'.center(n); '\\u20ac'.ljust(n); 'a'.rjust(n, '\\U0001f375'); '1'.zfill(n); b'a'.center(n); bytearray(1).zfill(n)
'\\t\\t'.expandtabs(n); b'\\t\\t'.expandtabs(n); '%*s' % (n, ''); '%.*f' % (n, 1); '%.*d' % (n, 1); b'%*d' % (n, 1)
f'%{n}s' % ''; format('', str(n)); format(1, f'0{n},'); format(1.5, f'.{n}f'); format(1.5, f'\\U0001f375>{n}')
format(1j, str(n)); format(decimal.Decimal(1), str(n)); format(decimal.Decimal(1), f'.{n}f')
1 << n * 8; 2 ** (n * 8); 3 ** (n * 8); (-10) ** n; round(1, -n) + [0] * n; (1).to_bytes(n); math.factorial(n)
math.perm(n); math.comb(2 * n, n); int(decimal.Decimal(f'1e{n}')); decimal.Decimal(f'1e-{n}').as_integer_ratio()
random.getrandbits(n * 8); random.randbytes(n); os.urandom(n); hashlib.shake_128().digest(n)
hashlib.pbkdf2_hmac('sha1', b'', b'', 1, n); zlib.decompress(b'', 15, n); struct.pack(f'{n}x')
struct.pack(f'{n}s{n}s', b'', b''); struct.unpack(f'{n}q', b''); itertools.product([0, 1], repeat=n)
itertools.tee([], n); itertools.combinations_with_replacement([0], n); memoryview(b'ab').cast('B', [n, n]) * n
io.BufferedReader(io.BytesIO(), n); open(os.devnull, 'rb').read(n); os.read(os.pipe()[0], n)
(file := io.BytesIO()).seek(n) + file.write(b'a'); (file := io.StringIO()).seek(n) + file.write('a')
re.compile(f'a{{{n}}}'); pickle.loads(b'\\x96' + min(n, 2 ** 64 - 1).to_bytes(8, 'little'))
"""


def check(source):
    for size in SIZES:
        found = ending(eval, source, NAMES | {"n": size})
        assert found in REFUSALS, (size, found)


check_each(check, CASES.strip().replace("\n", "; ").split("; "))
