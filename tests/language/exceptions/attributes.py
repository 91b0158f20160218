import pickle  # noqa: F401
from transcript import transcribe

transcribe(r"""
repr(ValueError()), repr(ValueError(1)), repr(ValueError(1, 2)), str(KeyError('')), str(ValueError(1, 2))
ValueError(x=1)
e = OSError(2, 'missing', 'a', None, 'b')
type(e), str(e), e.args, e.errno, e.filename2, e.__reduce__()
BlockingIOError(11, 'later', 5).characters_written
OSError().characters_written
StopIteration(1, 2).value, StopIteration().value, SystemExit(1, 2).code
pickle.loads(pickle.dumps(ImportError('m', name='n', path='p'))).path
ImportError(nothing=1)
str(SyntaxError('m', ('a/b.py', 3, 1, 'text'))), str(SyntaxError('m'))
SyntaxError('m', (1, 2))
str(UnicodeEncodeError('ascii', 'a\xe9', 1, 2, 'why')), str(UnicodeDecodeError('x', bytearray(b'ab'), 0, 2, 'why'))
str(UnicodeTranslateError('\u1234', 0, 1, 'why'))
UnicodeEncodeError('ascii', b'', 1, 2, 'why')
e.__cause__ = 1
del e.__context__
e.add_note('note')
e.__notes__
g = BaseExceptionGroup('g', [ValueError(1), ExceptionGroup('inner', [TypeError(2), ValueError(3)])])
type(g), str(g), g.split(TypeError), g.subgroup(lambda error: error.args == (3,))
ExceptionGroup('g', [KeyboardInterrupt()])
ExceptionGroup('g', [])
g.split(1)
""")

try:
    try:
        raise g  # noqa: F821
    except* TypeError as caught:
        raise KeyError(caught.exceptions)
    except* ValueError:
        raise
except ExceptionGroup as left:
    print(repr(left))
