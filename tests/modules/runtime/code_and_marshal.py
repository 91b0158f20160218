import marshal
from transcript import transcribe


def outer(a, /, b, *, c):
    def inner():
        return a + 1000
    return inner


code = outer.__code__
cycle = []
cycle.append(cycle)
VALUES = [None, True, ..., StopIteration, 0, -2 ** 31, 2 ** 100, 1.5, 2j, b"x", "\xe9\ud800", (1, [2], {3: {4}}),
          frozenset("ab"), code]
for version in range(5):
    assert marshal.loads(marshal.dumps(VALUES, version)) == VALUES
data = marshal.dumps(code)
for size in range(len(data)):
    try:
        marshal.loads(data[:size])
    except EOFError:
        continue
    raise AssertionError(size)

transcribe(r"""
code.co_varnames, code.co_cellvars, code.co_consts[1].co_freevars, code.co_consts[1].co_qualname, code.co_lnotab
list(code.co_lines()), list(code.co_positions())[:4]
code.replace() == code, hash(code.replace()) == hash(code), code.replace(co_name='x') == code
compile('0.0', '', 'eval') == compile('0.0', '', 'eval').replace(co_consts=(-0.0,))
code.replace(co_name=1)
code.replace(co_nlocals=9)
marshal.loads(marshal.dumps(cycle))
marshal.dumps(object())
marshal.loads(b'?')
marshal.loads(b'r\x00\x00\x00\x00')
marshal.loads(b')\x01' * 5000)
""")
