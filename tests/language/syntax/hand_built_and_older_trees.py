import ast


def error_of(source, **options):
    try:
        compile(source, "<test>", "eval") if isinstance(source, ast.AST) else ast.parse(source, **options)
    except (SyntaxError, ValueError) as error:
        return error.args[0]


OLD = {"feature_version": (3, 6)}
assert error_of("async = await = 1", **OLD) is None
assert error_of("async = 1") == "invalid syntax"
assert error_of("async def f():\n    await g(\n1)\n\n    await h()\nawait = 1", **OLD) is None
assert error_of("async def f():\n    async = 1", **OLD) == "invalid syntax"

assert error_of("def f(*a: *b = 1): pass") == "invalid syntax"
assert error_of("def f(*a: b = 1): pass") == "var-positional argument cannot have default value"

tree = ast.parse("[x for y in z]", mode="eval")
tree.body.elt.ctx, tree.body.generators[0].target.ctx = ast.Store(), ast.Load()
assert error_of(tree) == "expression must have Store context but has Load instead"
