import bisect  # noqa: F401
import heapq  # noqa: F401
from functools import cmp_to_key, lru_cache, partial, reduce  # noqa: F401

from transcript import transcribe

transcribe(r"""
p = partial(partial(dict, a=1), [("b", 2)], c=3)
p, p(c=4), partial(max, *range(9))(20), reduce(pow, [2, 3, 2]), reduce(max, [], 1), sorted([1, 3, 2], key=cmp_to_key(lambda a, b: b - a))
reduce(max, [])
partial(1)
calls = []; f = lru_cache(2)(lambda n, **_: calls.append(n))
[f(n) for n in (1, 2, 1, 3, 2, 1)] and f(1, x=1), calls, f.cache_info(), f.cache_clear(), f.cache_info()
f([])
g = lru_cache(typed=True)(repr)
g(1), g(1.0), g(True)
h = [5, 1, 4, 1, 5, 9, 2, 6]; heapq.heapify(h); heapq.heappush(h, 0)
h[:], heapq.heappop(h), heapq.heapreplace(h, 7), heapq.heappushpop(h, 3), h, heapq.nsmallest(2, h), heapq.nlargest(2, h)
heapq.heappop([])
heapq.heappush([1], "a")
a = [1, 2, 2, 3]; bisect.insort(a, 2.5)
a, bisect.bisect_left(a, 2), bisect.bisect(a, 2), bisect.bisect("ace", "d"), bisect.bisect_left(a, 4, key=lambda n: 2 * n)
""")  # noqa: E501
