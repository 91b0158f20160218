"""Random operations on strings of every width, and on bytes, give CPython's results."""
from properties import compare_with_cpython, outcome

ALPHABETS = ("ab", "ab \t\r\n", "aZ_9'\"\\\0", "a\xe9\xdf\xb5\xa0\x85\xb2", "a\u03a3\u0130\u01c5\u2028\u0661\ufb01",
             "a\ud800\udc80\uffff", "a\U00010400\U0001f375")
# Each has the texts `a` and `b`, the ints `i` and `j`, and a slice `s`.
SHARED = (
    "a + b", "a * (i % 4)", "a[i]", "a[s]", "b in a", "a < b", "a == b", "hash(a + b) == hash(b.join([a, a[:0]]))",
    "a.replace(b, a[s], i)", "a.replace(b, b[::-1])", "a.split(b, i)", "a.rsplit(b, i)", "a.split(None, i)",
    "a.rsplit(None, i)", "a.splitlines(i % 2)", "b.join(a.split())", "a.expandtabs(i)", "a.zfill(i)", "a.strip()",
    *(f"a.{name}(b, i, j)" for name in "find rfind index rindex count startswith endswith".split()),
    *(f"a.{name}(b)" for name in "find rfind count partition rpartition strip lstrip rstrip removeprefix".split()),
    *(f"a.{name}(i, b[:1])" for name in "center ljust rjust".split()),
    *(f"a.{name}()" for name in "lower upper title capitalize swapcase islower isupper istitle isspace".split()),
    *(f"a[s].{name}()" for name in "isalpha isalnum isdigit isascii".split()))
ENCODINGS = "utf-8 utf-16 utf-32-be utf-7 latin-1 ascii cp1252 unicode_escape raw_unicode_escape".split()
HANDLERS = "strict ignore replace backslashreplace surrogateescape surrogatepass".split()
FOR_TEXT = (
    *SHARED, "a.casefold()", "repr(a)", "a[s].isidentifier(), a[s].isprintable(), a[s].isnumeric()", "int(a[s])",
    "a.translate({ord(b[0]): b[1:], 97: None})", "f'{a:{b[0]}^{abs(i)}.{abs(j)}}'", "'%*.*s|%r' % (i, j, a, b)",
    "a.encode(ENCODINGS[i % 9], HANDLERS[j % 6])", "hash(a)")
FOR_BYTES = (*SHARED, "a.hex(':', i)", "a[s].decode(ENCODINGS[i % 9], HANDLERS[j % 6])",
             "a.translate(a.maketrans(b, b[::-1]), b[:1])")
FUNCTIONS = {source: eval(f"lambda a, b, i, j, s: ({source})") for source in FOR_TEXT + FOR_BYTES}


def cases(random):
    while True:
        alphabet = "".join(random.sample(ALPHABETS, random.randint(1, 2)))
        a = "".join(random.choices(alphabet, k=random.choice((0, 1, 7, 8, 17, 70))))
        i, j = (random.randint(-len(a) - 2, len(a) + 2) for _ in range(2))
        b = random.choice((a[i:j], "".join(random.choices(alphabet, k=random.randint(0, 3)))))
        part = slice(random.choice((i, None)), random.choice((j, None)), random.choice((None, -1, 2, -3)))
        kind = random.choice((str, str, bytes, bytearray))
        if kind is not str:
            a, b = (kind(text.encode(errors="surrogatepass")) for text in (a, b))
        for source in random.sample(FOR_TEXT if kind is str else FOR_BYTES, 6):
            yield source, a, b, i, j, part, outcome(FUNCTIONS[source], a, b, i, j, part)


compare_with_cpython(cases, 60_000)
