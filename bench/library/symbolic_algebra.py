"""SymPy: expanding, factoring, differentiating and integrating."""

import importlib

# Imported by name because SymPy has no type annotations.
sympy = importlib.import_module("sympy")

x, y, z = sympy.symbols("x y z")
expanded = sympy.expand((x + 2 * y + z + 1) ** 9)
print(len(expanded.args), sympy.factor(expanded))
print(sympy.count_ops(sympy.diff(sympy.exp(sympy.sin(x * y)) / (1 + x ** 2), x, 4)))
print(sympy.integrate(x ** 3 * sympy.cos(x), x), sympy.series(sympy.tan(x), x, 0, 10))
print(sympy.Matrix(4, 4, lambda i, j: x ** i + j * y + i * j).det(), sympy.solve(x ** 4 - 5 * x ** 2 + 4))
