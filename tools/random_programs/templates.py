"""What the random programs are made of.

A variable's first letter says what it usually holds, so that most statements get to run: i an int, x a float, s a str,
l a list, d a dict, o an instance, z an iterator, and v anything; u may be unbound. Now and then a call breaks those
habits.
"""

INTS = ("0", "1", "2", "3", "-1", "-5", "-6", "7", "255", "256", "257", "1000", "2**30 - 1", "2**30", "-2**30", "2**31",
        "2**53 + 1", "2**60", "2**62", "2**63 - 1", "-2**63", "2**63", "2**64 + 5")
FLOATS = ("0.0", "-0.0", "0.5", "1.0", "-2.5", "3.0", "1e16", "1e308", "5e-324", "2.0**63", "NAN", "INF", "-INF")
TEXTS = ("''", "'a'", "'b'", "'abc'", "'\\xe9'", "'a\\u20ac'")
ODD_VALUES = ("None", "True", "False", "()", "(1, 2.5)", "'k'", "1.5", "2**70", "300", "A(1)", "D(9)", "[4]")

PRELUDE = """\
from collections import defaultdict, namedtuple
from math import ceil
class A:
    k = 5
    def __init__(self, p, q=2.5):
        self.p = p
        self.q = q
    def m(self, n): return self.p + n + self.k
    @property
    def r(self): return self.q
    @r.setter
    def r(self, value): self.q = value
    def __add__(self, other): return A(self.p + 1) if other else NotImplemented
    def __lt__(self, other): return self.p < other.p
    def __getitem__(self, key): return key, self.p
    def __repr__(self): return type(self).__name__
class B(A):
    def __init__(self, p):
        self.q = 0.5
        super().__init__(p, self.q)
    def m(self, n): return super().m(n) - 1
class D(A):
    def __del__(self): log('del', self.p)
class S:
    __slots__ = 'p', 'q', 'r', 'v'
    k = 6
    def __init__(self, p): self.p, self.q = p, 1.5
    def m(self, n): return n - self.p
    def __repr__(self): return 'S'
class M(list):
    def __enter__(self): return len(self)
    def __exit__(self, kind, error, traceback): return kind is KeyError
class W:
    p = 7
    def __init__(self, p, q=None):
        if q is not None: self.p = p
        self.q = q
    @classmethod
    def make(cls, p): return cls(p, p)
    @staticmethod
    def same(v): return v
    def __iter__(self):
        yield self.p
        yield self.q
    def __setitem__(self, key, value): self.q = value
    def __eq__(self, other): return self.q is other or NotImplemented
    def __rmul__(self, other): return other
    def __repr__(self): return 'W'
N = namedtuple('N', 'p q')
def pair(a, b): return b, a
def at(items, key): return items[key]
def keeper(n):
    def keep(k=n):
        nonlocal n
        n = k
        return n
    return keep
def first(items):
    for item in items:
        if item: return item
    return 0
def is_big(n): return n > 2**63 - 1 if isinstance(n, int) else None
def rest(n, *more, scale=2, **named): return n * scale + len(more) + len(named)
async def double(n): return n + n
async def both(n): return await double(n) + await double(1)
def drive(coroutine):
    try: coroutine.send(None)
    except StopIteration as stop: return stop.value
counts = defaultdict(int)
iG, xG, oG, vG = 3, 1.5, A(4), None
raw, shorts, reals = bytearray(3), array('h', [0, 1, -2]), array('d', [0.0, 1.5])
"""

EDITS = ("A.k = {i}", "B.k = {i}", "A.m = lambda self, n: n", "B.m = A.m", "iG = {i}", "xG = {x}", "vG = {v}",
         "oG = D({i})", "oG.__class__ = B", "vars(oG)", "oG.m = lambda n: 11", "oG.k = 8", "A.p = 1",
         "A.__del__ = lambda self: log('end')", "A.__init__.__defaults__ = ({x},)",
         "h0.__code__ = (lambda *v: 1).__code__", "h0 = lambda *v: 2", "len = lambda v: 1", "abs = float",
         "A.q = property(lambda self: 9.5, lambda self, v: None)", "A.__bool__ = lambda self: False",
         "A.__getattr__ = lambda self, name: 0", "del iG", "B = D", "rest.__kwdefaults__['scale'] = 5",
         "M.__len__ = lambda self: 2", "A.r = 4.0")

# In each template a letter in braces stands for an expression of that kind, and a capital for a variable.
EXPRESSIONS = {
    "i": ("({i} + {i})", "({i} - {i})", "({i} * {i} % 2**66)", "({I} * 3)", "({i} // {n})", "({i} % {n})",
          "({i} & {i})", "({i} | {i})", "({i} ^ {i})", "(({i} << ({i} & 63)) % 2**66)", "({i} >> {n})", "(-{i})",
          "(~{i})", "abs({i})", "min({i}, {i})", "max({i}, {i}, {I})", "len({l})", "len({s})", "{L}[{j}]", "{o}.p",
          "{o}.k", "{o}.m({i})", "({i} if {b} else {i})", "{D}.get({k}, {i})", "divmod({i}, {n})[{j}]", "({b} + {I})",
          "int({x})", "iG", "({i}, {i})[{j}]", "ord(({s} + 'z')[0])", "({I} % 999) ** 2", "floor({x})", "sum({l})",
          "(lambda n: n + {I})({i})", "({I} + 1)", "({I} + 1)", "({I} & 1023)", "{h}", "{h}", "raw[{j}]", "shorts[{j}]",
          "rest({i}, {v})", "rest({i}, scale=3)", "rest(*{l})", "drive(both({i}))", "sum(e + {I} for e in {l})",
          "{D}[{k}]", "W({i}, {v}).p", "W.make({i}).q", "W.same({i})", "pair({v}, {i})[0]", "at(({I}, {i}), {j})",
          "keeper({i})()", "keeper({v})({i})", "first(({I}, {i}))", "first(range({j}, 3))", "N({i}, {v}).p",
          "(i1 := {i})", "({I} * W(1))", "counts[{k}]", "ceil({x})", "int({b})", "({i} or {i})", "2 ** ({I} & 63)",
          "max({I} + 1, {I} - 1, 300)"),
    "x": ("({x} + {x})", "({x} - {i})", "({x} * {x})", "({x} / {x})", "({i} / {n})", "(-{x})", "abs({x})", "float({i})",
          "sqrt(abs({x}))", "min({x}, {x})", "max({x}, {i})", "{o}.q", "{o}.r", "({x} % 7.5)", "({x} ** 2)", "xG",
          "sin({x})", "({x} if {b} else {i})", "({X} + 0.25)", "({X} * 0.5)", "reals[{j}]", "(x1 := {x})",
          "pair({x}, {X})[{j}]", "W({x}, {x}).p", "({b} and {x})", "float({v})", "({X} ** {n})"),
    "b": ("({i} < {i})", "({i} == {i})", "({x} <= {x})", "({x} != {i})", "({x} > {x})", "({V} is {V})", "({I} is {I})",
          "({X} is {X})", "(({I} + 0) is {I})", "({L}[0] is {I})", "({O}.q is {X})", "({v} == {v})", "({V} is None)",
          "(not {v})", "({b} and {b})", "({b} or {b})", "({k} in {D})", "({i} in {l})", "({s} == {s})", "({o} < {o})",
          "isinstance({v}, (int, B))", "(type({v}) is float)", "({I} & 1)", "({I} % 3 == 0)", "bool({v})",
          "({k} in seen)", "({i} < {i} <= {i})", "(W(1, {V}) == {V})", "is_big({i})", "({I} * {I} > 2**63 - 1)",
          "({b} & {b})", "({b} is {b})", "({v} in ({V}, {v}))", "({S} in {s})", "({s} < {s})",
          "(pair({X}, {I})[1] is {X})"),
    "s": ("({s} + {s})[:6]", "{s}[{j}:]", "({s} + 'xy')[{j}]", "chr({i} & 511)", "f'{{{I} % 10}}'", "{s}.upper()"),
    "l": ("[{i}, {i}]", "{L}[:3]", "[e + {I} for e in {L}]", "[e for e in range({j}, 3) if e != {I}]", "list(g0({i}))",
          "{L}[::-1]", "M({l})"),
    "d": ("{{}}", "{{{k}: {i}}}", "{{e: {I} for e in {L}}}"),
    "o": ("A({i})", "A({i}, q={x})", "B({i})", "D({i})", "S({i})", "({o} + {i})", "oG", "({o} if {b} else {o})",
          "W.same({o})", "W({o}, 1).p", "pair({o}, {o})[0]", "keeper({o})()", "first(({O}, {o}))"),
    "k": ("({i} & 3)", "{s}", "({I} & 1, {s})", "{I}"),
    "v": ("{i}", "{x}", "{s}", "{o}", "{b}", "({v}, {v})", "{o}[{i}]", "vG", "{l}", "range({j})", "W({i}, {v})",
          "pair({v}, {v})", "N({v}, {o})", "({v} or {v})", "({v} if {b} else {v})", "keeper({v})()", "[*W({v}, {v})]",
          "at({l}, slice({j}))"),
}
STATEMENTS = (
    "{I} = {i}", "{I} = {i}", "{I} += {i}", "{I} += 1", "{X} = {x}", "{X} += {x}", "{S} = {s}", "{S} += 'c'",
    "{O} = {o}", "{O} = {o}", "{V} = {v}", "{V} = {v}", "{L} = {l}", "{D} = {d}", "{I} = {I}", "{X} = {X}",
    "{O}.p = {i}", "{O}.p += 1000", "{O}.q += {x}", "{O}.r = {x}", "{O}.v = {v}", "{L}[{j}] = {i}", "{L}[0] += 500",
    "{D}[{k}] = {i}", "iG = {i}", "xG += 0.5", "{I}, {X} = {i}, {x}", "v0, v1 = {v}, {V}", "{I}, {V} = {L}[:2]",
    "{L}[5:] or {L}.append({i})", "len({L}) > 2 and log({L}.pop())", "seen.add({k})", "seen.discard({k})", "log({v})",
    "log({b})", "log({i}, {x})", "{o}", "log(isinstance(o0, A) and getrefcount(o0))", "log(getframe().f_lineno)",
    "log(sorted(vars({O})), list(vars({O})))", "v1 = None", "del v1", "d0[s0] = d0.get(s0, 300) + {i}",
    "d0[1, s0] = d0.get((1, s0), 0.5) + 1", "i1 in d0 and log(d0[i1])", "{L}[:1] = [{i}]", "raw[{j}] = {i} & 511",
    "shorts[{j}] = {i}", "reals[{j}] = {x}", "log(locals().get('i1'))", "assert {b}", "{V} = {O}.m",
    "{V} = next(iter(g0({i})))", "{V}, {O} = pair({o}, {v})", "v0 = v1 = {v}", "i0 = i1 = {i}", "x0 = x1 = {x}",
    "v0 = W({v}, {v}); v0[0] = {v}; log(v0.q, v0.p)", "if {b}: u = {i}", "if {b}: u = {x}", "{V} = u", "{I} = u + 1",
    "{V} = W(u, u)", "u = {v}", "if {b}: del u", "counts[{k}] += {i}", "{V}, *{L} = {l}",
    "(v0, i1), x1 = ({v}, {i}), {x}", "{O}.p = {O}.q = {x}", "{L}[0], {L}[-1] = {L}[-1], {L}[0]", "v1 = (v1, {I} + 1)",
    "log(v0 is v1, i0 is i1, x0 is x1)", "{D}[{k}] = {o}", "{L}[{j}] = {o}", "log(isinstance(v0, W) and v0.p)",
    "{S} = {S} + {S}[:1]", "z = zip({l}, ({v}, {v}))", "z = enumerate(({o}, {o}))", "z = iter(range(3))",
)
LOOPS = ("for {I} in range({n} % 5):", "for {I} in range({I} & 7, -1, -2):", "for {I} in range(2**30 - 2, 2**30 + 2):",
         "for {I} in {l}:", "for {V} in ({v}, {v}, {v}):", "for {S} in {s}:", "for {I}, {V} in enumerate({l}):",
         "for {I}, {S} in zip({l}, {s}):", "for {V}, {I} in list({D}.items())[:3]:", "for {V} in g0({i}):",
         "for v0, v1 in z:", "for {V} in z:", "for o0, o1 in zip([{o}, {o}], ({o}, {o})):", "for {V} in W({v}, {v}):",
         "for {V}, {I} in dict({D}).items():", "for {I} in range(0, 9, {n}):", "for {I} in b'ab':",
         "for {I} in reversed({l}):")
LOCALS = """i1, x1, s0, l0, d0, o1, v0, v1, z = 300, 0.75, 'ab', [1, 1000, 3], {}, oG, None, i0, ()
    if i0 == 3: u = 1"""
