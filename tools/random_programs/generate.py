"""Random programs that lean on whatever a JIT might get wrong. A seed always gives the same one.

A variable's first letter says what it usually holds, so that most statements get to run: i an int, x a float, s a str,
l a list, d a dict, o an instance, and v anything. Now and then a call breaks those habits.
"""

import random
from collections.abc import Callable

INTS = ("0", "1", "2", "3", "-1", "-5", "-6", "7", "255", "256", "257", "1000", "2**30 - 1", "2**30", "-2**30", "2**31",
        "2**53 + 1", "2**60", "2**62", "2**63 - 1", "-2**63", "2**63", "2**64 + 5")
FLOATS = ("0.0", "-0.0", "0.5", "1.0", "-2.5", "3.0", "1e16", "1e308", "5e-324", "2.0**63", "NAN", "INF", "-INF")
TEXTS = ("''", "'a'", "'b'", "'abc'", "'\\xe9'", "'a\\u20ac'")
ODD_VALUES = ("None", "True", "False", "()", "(1, 2.5)", "'k'", "1.5", "2**70", "300", "A(1)", "D(9)", "[4]")

PRELUDE = """\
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
def rest(n, *more, scale=2, **named): return n * scale + len(more) + len(named)
async def double(n): return n + n
async def both(n): return await double(n) + await double(1)
def drive(coroutine):
    try: coroutine.send(None)
    except StopIteration as stop: return stop.value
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
          "(lambda n: n + {I})({i})", "({I} + 1)", "({I} + 1)", "({I} & 1023)", "{h}", "{h}", "raw[{j}]",
          "shorts[{j}]", "rest({i}, {v})", "rest({i}, scale=3)", "rest(*{l})", "drive(both({i}))",
          "sum(e + {I} for e in {l})", "{D}[{k}]"),
    "x": ("({x} + {x})", "({x} - {i})", "({x} * {x})", "({x} / {x})", "({i} / {n})", "(-{x})", "abs({x})", "float({i})",
          "sqrt(abs({x}))", "min({x}, {x})", "max({x}, {i})", "{o}.q", "{o}.r", "({x} % 7.5)", "({x} ** 2)", "xG",
          "sin({x})", "({x} if {b} else {i})", "({X} + 0.25)", "({X} * 0.5)", "reals[{j}]"),
    "b": ("({i} < {i})", "({i} == {i})", "({x} <= {x})", "({x} != {i})", "({x} > {x})", "({V} is {V})", "({I} is {I})",
          "({X} is {X})", "(({I} + 0) is {I})", "({L}[0] is {I})", "({O}.q is {X})", "({v} == {v})", "({V} is None)",
          "(not {v})", "({b} and {b})", "({b} or {b})", "({k} in {D})", "({i} in {l})", "({s} == {s})", "({o} < {o})",
          "isinstance({v}, (int, B))", "(type({v}) is float)", "({I} & 1)", "({I} % 3 == 0)", "bool({v})",
          "({k} in seen)"),
    "s": ("({s} + {s})[:6]", "{s}[{j}:]", "({s} + 'xy')[{j}]", "chr({i} & 511)", "f'{{{I} % 10}}'", "{s}.upper()"),
    "l": ("[{i}, {i}]", "{L}[:3]", "[e + {I} for e in {L}]", "[e for e in range({j}, 3) if e != {I}]", "list(g0({i}))",
          "{L}[::-1]", "M({l})"),
    "d": ("{{}}", "{{{k}: {i}}}", "{{e: {I} for e in {L}}}"),
    "o": ("A({i})", "A({i}, q={x})", "B({i})", "D({i})", "S({i})", "({o} + {i})", "oG", "({o} if {b} else {o})"),
    "k": ("({i} & 3)", "{s}", "({I} & 1, {s})", "{I}"),
    "v": ("{i}", "{x}", "{s}", "{o}", "{b}", "({v}, {v})", "{o}[{i}]", "vG", "{l}", "range({j})"),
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
    "{V} = next(iter(g0({i})))",
)
LOOPS = ("for {I} in range({n} % 5):", "for {I} in range({I} & 7, -1, -2):", "for {I} in range(2**30 - 2, 2**30 + 2):",
         "for {I} in {l}:", "for {V} in ({v}, {v}, {v}):", "for {S} in {s}:", "for {I}, {V} in enumerate({l}):",
         "for {I}, {S} in zip({l}, {s}):", "for {V}, {I} in list({D}.items())[:3]:", "for {V} in g0({i}):")
LOCALS = "i1, x1, s0, l0, d0, o1, v0, v1 = 300, 0.75, 'ab', [1, 1000, 3], {}, oG, None, i0"


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.callable: list[str] = []  # Only functions that are complete, so nothing recurses.

    def pick(self, choices: tuple[str, ...] | list[str]) -> str:
        return choices[int(self.random.random() * len(choices))]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def variable(self, kind: str) -> str:
        return kind + self.pick(("0", "1") if kind in "ixov" else ("0",))

    def constant(self, kind: str) -> str:
        if kind == "i":
            return f"({self.pick(INTS if self.chance(0.4) else INTS[:12])})"
        return f"({self.pick(FLOATS if kind == 'x' else TEXTS if kind == 's' else ODD_VALUES)})"

    def expression(self, kind: str, depth: int) -> str:
        if kind.isupper():
            return self.variable(kind.lower())
        if kind == "n":
            return self.pick(("1", "2", "3", "7", "64", "1000", "(i1 & 7)", "(i0 % 5 - 1)"))
        if kind == "j":
            return self.pick(("0", "1", "-1", "(i0 & 1)", "(i1 % 3 - 2)"))
        if kind == "h":
            return self.fill(self.pick(self.callable) + "({i}, {x}, {o})", depth - 1) if self.callable else "i0"
        if kind not in "bk" and (depth <= 0 or self.chance(0.3)):
            return self.constant(kind) if kind in "ixs" and self.chance(0.3) else self.variable(kind)
        return self.fill(self.pick(EXPRESSIONS[kind]), depth - 1)

    def fill(self, template: str, depth: int = 2) -> str:
        return template.format_map(Holes(lambda kind: self.expression(kind, depth)))

    def edit(self) -> str:
        return self.pick(EDITS).format_map(Holes(self.constant))

    def block(self, indent: int, count: int, in_loop: bool, yields: bool) -> None:
        def write(text: str) -> None:
            self.lines.append("    " * indent + text)

        def nested(head: str, is_loop: bool = False) -> None:
            write(self.fill(head))
            self.block(indent + 1, self.random.randint(1, 3), in_loop or is_loop, yields)

        for _ in range(count):
            roll = self.random.random() * (1 if indent < 3 else 0.7)
            if roll < 0.04:
                write(self.fill("if {b}: " + self.pick(("break", "continue") if in_loop else ("return {i}", "edit()"))))
            elif roll < 0.2 and yields:
                write(self.fill(self.pick(("yield {i}", "v0 = yield {i}", "yield from {l}"))))
            elif roll < 0.7:
                write(self.fill(self.pick(STATEMENTS)))
            elif roll < 0.8:
                nested("if {b}:")
                if self.chance(0.5):
                    nested("else:")
            elif roll < 0.82:
                nested("with M({l}) as {I}:")
            elif roll < 0.93:
                nested(self.pick(LOOPS), True)
            else:
                nested("try:")
                write(self.pick(("except Exception as error: note(error)", "finally: log('finally')")))

    def function(self, head: str, first: str, count: int, last: str, yields: bool = False) -> None:
        self.lines += [f"def {head}:", "    global iG, xG", f"    {LOCALS}", f"    {first}"]
        self.block(1, count, False, yields)
        self.lines.append("    " + self.fill(last))

    def program(self) -> str:
        self.lines += ["def g0(n): yield from (n, 2)", "g1 = g0"]
        if self.chance(0.4):
            self.function("g2(i0)", "x0, o0 = 2.0, D(7)", 2, "yield {i}", True)
            self.lines[2:] = [line.replace("g0(", "g1(") for line in self.lines[2:]] + ["g0 = g2"]
        self.function("h0(i0, x0, o0)", "pass", self.random.randint(0, 2), "return {i}")
        self.callable.append("h0")
        self.function("main(i0, x0, o0)", "pass", self.random.randint(3, 6),
                      "return i0, i1, x0, x1, s0, l0, d0, o0.p, v0")
        self.lines += ["def edit():", "    global iG, xG, oG, vG, h0, len, abs, B", "    " + self.edit()]
        for turn in range(9):
            arguments = [self.constant("i"), self.constant("x"),
                         self.pick(("A(1)", "A(500)", "B(2)", "D(3)", "S(4)", "oG"))]
            if turn > 2 and self.chance(0.2):
                arguments[self.random.randrange(3)] = self.constant("v")
            self.lines.append(f"attempt(lambda: main({', '.join(arguments)}))")
            if turn > 2 and self.chance(0.2):
                self.lines.append("attempt(edit)")
        return "\n".join(self.lines) + "\n"


class Holes(dict[str, str]):
    def __init__(self, make: Callable[[str], str]) -> None:
        self.make = make

    def __missing__(self, kind: str) -> str:
        return self.make(kind)


def generate(seed: int) -> str:
    """The program, which runs after PRELUDE."""
    return Generator(seed).program()
