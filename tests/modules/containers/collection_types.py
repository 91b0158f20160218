import pickle  # noqa: F401
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple  # noqa: F401

from transcript import transcribe

transcribe(r"""
d = deque(range(6), 5); d.appendleft(0); d.rotate(2); d.pop(); d.insert(1, "x"); del d[3]; d.extendleft("ab"); d.reverse()
d, d[-1], d.index("x"), d.count(3), d.remove("x"), list(reversed(d)), d * 2, d + deque([1]), pickle.loads(pickle.dumps(d))
deque([1]) < deque([2]), deque("ab") == ["a", "b"], deque("abc", 0)
deque().popleft()
d[9]
for item in d: d.append(1)
o = OrderedDict(a=1, b=2, c=3); o.move_to_end("a"); o.move_to_end("c", last=False)
o, o.keys(), list(reversed(o.values())), o == dict(a=1, b=2, c=3), o == OrderedDict(a=1, b=2, c=3), dict(o), o | {"d": 4}
o.copy().popitem(False), o.setdefault("e"), o.pop("e"), pickle.loads(pickle.dumps(o)), o.items() & {("a", 1)}
for key in o: o.move_to_end(key)
queue = OrderedDict.fromkeys(range(10))
[queue.update({n: 0}) or queue.popitem(False)[0] for n in range(10, 500)] == list(range(490))
e = defaultdict(list, a=[0]); e["b"].append(1)
e, e.copy(), e | {"c": 1}, pickle.loads(pickle.dumps(e)), e.get("z")
defaultdict()[1]
defaultdict(1)
Counter("abracadabra").most_common(2), namedtuple("Point", "x y")(1, 2).y
namedtuple("Point", "x y")(1, 2).y = 3
""")  # noqa: E501
