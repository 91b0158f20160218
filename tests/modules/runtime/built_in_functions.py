from transcript import transcribe

transcribe(r"""
min(3, 1.0, 1), max([], default=4), max('ab', 'c', key=len), sum([1, 2.5, True]), sum([2 ** 59] * 40), sum([[1]], [])
min([])
max(1, 2, default=3)
sum(['a'], '')
list(enumerate('ab', 2 ** 63 - 1)), list(zip('ab', range(5))), list(map(pow, [2], [3])), list(filter(None, [0, 1]))
list(zip('ab', 'a', strict=True))
list(zip('a', 'a', 'ab', strict=True))
list(reversed('abc')), reversed((1, 2)).__length_hint__(), sorted('bAc', key=str.lower, reverse=True)
reversed({1})
next(iter(())), 1
next(iter(()), 5), any([0, 1]), all([]), bin(-5), oct(8), hex(255), ord(b'a'), chr(233), round(2.5), divmod(-7, 2), pow(2, -1, 5)
chr(-1)
ord('ab')
getattr(1, 2)
getattr(1, 'x', None), hasattr(1, 'real'), callable(len), format(5, '>3'), ascii('\xe9')
vars(1)
eval(' a + b', {'a': 1}, {'b': 2})
eval('a', [])
exec(1)
compile('1', 'f', 'other')
print(1, 2, sep='-', end='!\n')
print(sep=1)
aiter([])
""")  # noqa: E501
