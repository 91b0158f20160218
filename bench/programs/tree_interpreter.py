"""Polymorphic calls, closures and exceptions: an interpreter for a tiny language."""

from collections.abc import Callable

Scope = dict[str, int]


class Break(Exception):
    pass


class Node:
    def run(self, scope: Scope) -> int:
        raise NotImplementedError


class Number(Node):
    def __init__(self, value: int) -> None:
        self.value = value

    def run(self, scope: Scope) -> int:
        return self.value


class Variable(Node):
    def __init__(self, name: str) -> None:
        self.name = name

    def run(self, scope: Scope) -> int:
        return scope[self.name]


class Assign(Variable):
    def __init__(self, name: str, value: Node) -> None:
        super().__init__(name)
        self.value = value

    def run(self, scope: Scope) -> int:
        scope[self.name] = result = self.value.run(scope)
        return result


class Binary(Node):
    def __init__(self, apply: Callable[[int, int], int], left: Node, right: Node) -> None:
        self.apply, self.left, self.right = apply, left, right

    def run(self, scope: Scope) -> int:
        return self.apply(self.left.run(scope), self.right.run(scope))


class If(Node):
    def __init__(self, test: Node, then: Node, otherwise: Node) -> None:
        self.test, self.then, self.otherwise = test, then, otherwise

    def run(self, scope: Scope) -> int:
        return (self.then if self.test.run(scope) else self.otherwise).run(scope)


class Stop(Node):
    def run(self, scope: Scope) -> int:
        raise Break


class Loop(Node):
    def __init__(self, *body: Node) -> None:
        self.body = body

    def run(self, scope: Scope) -> int:
        try:
            while True:
                for statement in self.body:
                    statement.run(scope)
        except Break:
            return 0


def main() -> None:
    n = Variable("n")
    collatz = Loop(
        If(Binary(lambda a, b: a == b, n, Number(1)), Stop(), Number(0)),
        Assign("n", If(Binary(lambda a, b: a % b, n, Number(2)),
                       Binary(lambda a, b: a + b, Binary(lambda a, b: a * b, n, Number(3)), Number(1)),
                       Binary(lambda a, b: a // b, n, Number(2)))),
        Assign("steps", Binary(lambda a, b: a + b, Variable("steps"), Number(1))),
    )
    variables = {"steps": 0}
    for start in range(1, 5000):
        variables["n"] = start
        collatz.run(variables)
    print(variables["steps"])


main()
