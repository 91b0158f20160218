import ast
import symtable  # noqa: F401
import textwrap
from transcript import transcribe

with open(textwrap.__file__) as file:
    source = file.read()
assert compile(ast.parse(source), "f", "exec") == compile(source, "f", "exec")


def expression(node):
    return compile(ast.fix_missing_locations(ast.Expression(node)), "f", "eval")


transcribe(r"""
ast.dump(ast.parse('async def f(a, /, *b: int, c=1): del x[1:], y.z'), include_attributes=True)
ast.dump(ast.parse('f"{a!r:>{b}} {c=}" u"d"', mode='eval'))
ast.dump(ast.parse('x = 1  # type: int\ny  # type: ignore[z]', type_comments=True))
ast.dump(ast.parse('(int, *str) -> None', mode='func_type'))
ast.BinOp.__doc__, ast.BinOp._fields, ast.expr._attributes, ast.Add.__bases__, ast.Return().value
ast.Name(1, 2, 3)
eval(expression(ast.Constant((1, frozenset([2])))))
expression(ast.Constant([]))
expression(ast.Name('x', ast.Store()))
expression(ast.BoolOp(ast.And(), []))
expression(ast.Name(id='x'))
expression(ast.Await(None))
compile(ast.Module([], []), 'f', 'eval')
scope = symtable.symtable('def f(a):\n  global g\n  return lambda: a + b', 'f', 'exec').get_children()[0]
scope.get_parameters(), scope.get_globals(), scope.get_children()[0].get_frees()
""")
