SOURCES = r'''
f(a b)|f(a=1, b)|f(**a, *b)|f(x for x in y, 1)|f(a.b=1)|f(a=1, a=2)|print "x"|x = 1 if y|if x = 3: pass|1 = 2|a + 1 += 2
del f()|for f() in x: pass|with a as 1: pass|(a, b): int|[*x for x in y]|[a, b for a in c]|{1: 2, 3}|{1:}|(*a)|(a.b := 1)
def f(a=1, b): pass|def f(*): pass|def f(a, a): pass|def f(**k, a): pass|lambda (a): 1|def f: pass|class C(x for x in y): pass
if x\n  pass|if x:\npass|  x|if x:\n    a\n  b|if x:\n\ta\n        b|try:\n  a\nb|try: a\nexcept A, B: b|try: a\nexcept: b\nexcept A: c
(1,\n2|[1)|)|'abc|"""abc\n|1__0|0o9|012|1abc|a \ b|a\u20acb|'\xZ'|'\N{nothing}'|b'\u00e9'|'a' b'c'|"\u00e9\u00e9" + * 2
f'{}'|f'{a b}'|f'{a!x}'|f'}'|f'{a'|f'{a:{b:{c}}}'|return|yield|break|await x|nonlocal x|def f():\n  nonlocal x|*a = 1|*a, *b = c
def f():\n  x = 1\n  global x|def f(): from a import *|[(i := 1) for i in x]|[(yield) for i in x]|__debug__ = 1|from a import b,
x = 1\nfrom __future__ import annotations|from __future__ import braces|async def f():\n  yield\n  return 1
match x:\n  case a: pass\n  case b: pass|match x:\n  case [a, a]: pass|match x:\n  case {1: a, 1.0: b}: pass|match x:\n  case C(a=1, 2): pass
'''  # noqa: E501
for source in SOURCES.replace("\n", "|").strip("|").split("|"):
    source = source.replace(r"\n", "\n").replace(r"\u20ac", "\u20ac").replace(r"\u00e9", "\u00e9")
    try:
        compile(source, "<source>", "exec")
    except SyntaxError as error:
        print(ascii(source), type(error).__name__, ascii(error.args))
    else:
        raise AssertionError(source)
