"""Tools for Python source: tokenize, ast and compile."""

import argparse
import ast
import inspect
import io
import tokenize
from collections import Counter

source = inspect.getsource(argparse)
for _ in range(3):
    tokens = Counter(token.type for token in tokenize.generate_tokens(io.StringIO(source).readline))
    tree = ast.parse(source)
    nodes = Counter(type(node).__name__ for node in ast.walk(tree))
    code = compile(ast.unparse(tree), "argparse", "exec")
print(tokens.most_common(3), nodes.most_common(3), len(code.co_code))
