import pickle  # noqa: F401
import time  # noqa: F401
from types import SimpleNamespace  # noqa: F401
from typing import TypeVar, TypeVarTuple  # noqa: F401

from transcript import transcribe

transcribe(r"""
T = TypeVar("T"); Ts = TypeVarTuple("Ts")
list[int], dict[str, list[T]], tuple[()], tuple[int, ...], [*tuple[int]], list[int]("ab"), list[int] == list[int]
dict[T, list[T]].__parameters__, dict[T, list[T]][int], tuple[T, *Ts][int, str, bytes], list[int].__origin__
list[int][str]
list[T][int, str]
isinstance([], list[int])
int | None, int | str | int, int | int, (int | str) == (str | int), (list[T] | None)[int], isinstance("", int | str)
issubclass(bool, int | None), pickle.loads(pickle.dumps([dict[str, int], *tuple[int]]))
int | 1
n = SimpleNamespace(b=1, a=2); n.me = n
n, SimpleNamespace(a=1) == SimpleNamespace(a=1), vars(SimpleNamespace(x=0))
SimpleNamespace(1)
s = time.struct_time(range(10), {"tm_gmtoff": 60})
s, len(s), s.tm_zone, s.tm_gmtoff, s[:2], pickle.loads(pickle.dumps(s)).tm_gmtoff, s.n_fields, s.__match_args__[:2]
time.struct_time([1])
s.tm_year = 1
""")
# Not repeatable: typing caches its classes, as in CPython.
assert repr(None | type(None)) == "<class 'NoneType'>"
