"""Random programs that lean on whatever a JIT might get wrong. A seed always gives the same one."""

import random
from collections.abc import Callable

from templates import EDITS, EXPRESSIONS, FLOATS, INTS, LOCALS, LOOPS, ODD_VALUES, STATEMENTS, TEXTS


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
    """The program, which runs after the prelude."""
    return Generator(seed).program()
