import pickle  # noqa: F401

from transcript import transcribe

transcribe(r"""
a = list(range(10))
a[2:5], a[::-3], a[-100:100], a[5:2], a[True]
a[2:5] = "x"; a[::2] = a[1::2]; del a[::3]; a[1:1] = a; a += (1, 2); a.insert(-100, 0); a.insert(100, 9)
a, a.pop(), a.pop(0), a.index(1, -3), a.count(7), a.remove(7), a.reverse(), a.copy()
a[100]
a[100] = 1
a["1"]
a[::2] = [1]
a[:] = 1
a.index("absent")
a.remove("absent")
[].pop()
a + (1,)
[1, 2] * 3, 2 * (1, 2), [1] * -1, (1,) + (2,), [0] * 0
[1, 2] * 2 ** 62
a = [1]; a *= 3; a.append(a)
a, (a,), (), tuple("ab"), list(reversed([1, 2]))
[1, 2] < [1, 3], (1, 2) < (1, 2, 0), [1] == [1.0], (1, "a") != (1, "b"), [float("nan")] == [float("nan")]
(1, "a") < (1, 2)
hash(()), hash((1, -1, 2 ** 40)), hash(((1, 2), 3.5))
hash(([],))
t = (1, 2, 3)
t[:] is t, t * 1 is t, t + () is t, tuple(t) is t, t[::-1], t.index(3), t.__getnewargs__()
t.index(4)
list(iterable=[])
tuple(1, 2)
i = iter([1, 2, 3]); next(i)
i.__length_hint__(), list(pickle.loads(pickle.dumps(i))), list(i), i.__reduce__()
list(iter([3, 2, 1, 0].pop, 2))
""")
