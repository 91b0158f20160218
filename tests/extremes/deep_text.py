"""Source, patterns and data that nest or chain a million times are read, or refused with a clear exception."""
import ast
import json
import marshal
import pickle
import re
import symtable
import sys
import threading
from xml.etree import ElementTree

from extremes import IS_SANITIZED, check_each, ending

COUNT = 50_000 if IS_SANITIZED else 1_000_000
REFUSALS = {"SyntaxError", "IndentationError", "RecursionError", "MemoryError"}

# What comes first, what repeats before the middle, the middle, and what repeats after it.
SOURCES = [
    ("", "(", "0", ")"), ("", "[", "", "]"), ("", "{0:", "0", "}"), ("", "f(", "", ")"), ("", "-", "x", ""),
    ("", "not ", "x", ""), ("", "lambda:", "x", ""), ("", "x+", "x", ""), ("", "1+", "1", ""), ("", "x**", "x", ""),
    ("", "", "x", ".x"), ("", "", "x", "()"), ("", "", "x", "[0]"), ("", "x if x else ", "x", ""),
    ("", "x or ", "x", ""), ("", "x<", "x", ""), ("", "x=", "x", ""), ("", "'a' ", "", ""), ("", "x,", "", ""),
    ("async def f():", "await ", "x", ""), ("if x:0\n", "elif x:0\n", "", ""), ("[x", " for x in x", "]", ""),
    ("[x for x in x", " if x", "]", ""), ("with x", ",x", ":0", ""), ("import x", ".x", "", ""),
    ("", "@x\n", "def f():0", ""), ("f'{", "(", "", ""), ("f'", "{x:", "'", ""), ("match x:\n case ", "[", "", "]"),
    ("match x:\n case x", ".x", ":0", ""), ("match x:\n case 0", "|0", ":0", ""), ("del x", ".x", "", ""),
    ("from __future__ import annotations\nx: x", "|x", "", ""), ("", "\\\n", "x", ""), ("x = ", "9", "", ""),
    ("", "x+", "!", ""), ("", "lambda x=", "x", ":x"), ("", "c ", "", ""), ("", "x 'a',", "", ""),
]


def tree(wrap):
    node = ast.Constant(0, lineno=1, col_offset=0)
    for _ in range(COUNT):
        node = wrap(node)
    return ast.Expression(node)


DATA = {
    "json.loads('[' * COUNT)": "RecursionError",
    "json.loads('{\"a\":' * COUNT)": "RecursionError",
    "marshal.loads(b')\\1' * COUNT + b'N')": "ValueError",
    "pickle.loads(b'N' + b'\\x85' * COUNT + b'.')": "value",
    "pickle.loads(b'(' * COUNT + b'l' * COUNT + b'.')": "value",
    "pickle.loads(b'(N' + b'\\x85' * 1_000_000 + b'\\x91.')": "RecursionError",
    "ElementTree.fromstring('<a>' * COUNT + '</a>' * COUNT)": "value",
    "re.compile('(?:' * 5000 + 'a' + ')+' * 5000).match('b')": "RecursionError value",
    "re.fullmatch('(?:(a)|b)*', 'ab' * COUNT)": "value",
    "re.fullmatch('(a|ab)*?c', 'ab' * COUNT)": "value",
    "('{:' * COUNT + '}' * COUNT).format(*[0] * 9)": "ValueError",
    "('{0' + '.real' * COUNT + '}').format(0)": "value",
    "complex('(' * COUNT + '0' + ')' * COUNT)": "ValueError",
    "compile(tree(lambda x: ast.UnaryOp(ast.USub(), x, lineno=1, col_offset=0)), '', 'eval')": "RecursionError",
    "compile(''.join(' ' * n + 'if x:\\n' for n in range(2000)), '', 'exec')": "IndentationError MemoryError",
}
NAMES = {"json": json, "marshal": marshal, "pickle": pickle, "re": re, "ElementTree": ElementTree} | globals()


def endings(action):
    """With the usual limit on recursion; with the highest; and with that, on the smallest stack."""
    found = {ending(action)}
    sys.setrecursionlimit(2 ** 31 - 1)
    found.add(ending(action))
    threading.stack_size(32768)
    thread = threading.Thread(target=lambda: found.add(ending(action)))
    thread.start()
    thread.join()
    sys.setrecursionlimit(1000)
    return found


def check_source(first, before, middle, after):
    source = first + before * COUNT + middle + after * COUNT
    found = endings(lambda: compile(source, "<deep>", "exec"))
    found |= {ending(ast.parse, source), ending(symtable.symtable, source, "<deep>", "exec")}
    assert found <= REFUSALS | {"value"}, found


def check_data(source, expected):
    found = endings(lambda: eval(source, NAMES))
    assert found <= set(expected.split()), found


check_each(check_data, DATA.items())
check_each(check_source, SOURCES, memory=2 << 30)
