"""With each allocation refused in turn, a script gives MemoryError or its right result, and leaks nothing."""
import itertools
import sys

from _imugi import refuse_allocations
from extremes import check_each
from leaks import growth

PRELUDE = """
import _json, abc, array, ast, asyncio, binascii, bisect, bz2, codecs, collections, contextvars, copy, csv, datetime
import decimal, functools, gc, hashlib, heapq, io, itertools, json, lzma, marshal, math, operator, os, pickle, queue
import random, re, socket, sqlite3, struct, symtable, sys, threading, time, types, unicodedata, warnings, weakref, zlib
from xml.etree import ElementTree
DATA = {"list": [1000, 2.5, None, True], "text": "h\\xe9llo \\u20ac \\U0001f375", "big": 7 ** 90, "nested": {"a": [[]]}}
SOURCE = "def f(a, *b, c=(1, 2.5)):\\n try: return [f'{x!r:>{c}}' for x in b if x in {1, 2}]\\n finally: del a"
class Point:
    def __init__(self, x, y=0.5): self.x, self.y = x, y
    def __add__(self, other): return Point(self.x + other.x, self.y + other.y)
    def __repr__(self): return f"Point({self.x}, {self.y})"
    def __enter__(self): return self
    def __exit__(self, *exception): return exception[0] is KeyError
    size = property(lambda self: self.x * 1000)
def numbers(count):
    for n in range(1000, 1000 + count): yield n
def drive(coroutine):
    try:
        while True: coroutine.send(None)
    except StopIteration as stop: return stop.value
"""
# Each sets `result`. A blank line ends it.
SCRIPTS = """
result = [7 ** 80 // 3 ** 40, -7 ** 80 >> 31 & 2 ** 70 - 1, pow(3, 10 ** 30, 7 ** 40), int('9' * 700) % 10 ** 30,
          1e300 // 3]

result = str(7 ** 900), hex(7 ** 90), f'{7 ** 40:,}', round(7 ** 40, -5), int(1e300), (2.5).as_integer_ratio(), 2j ** 3

result = math.factorial(60), math.comb(90, 40), math.isqrt(7 ** 90), math.gcd(6 ** 60, 4 ** 70), math.fsum([.1] * 40)

text = DATA['text'] * 3
result = (text.split(), text.upper(), text.replace('l', 'LL'), '-'.join(text), text.partition(' '),
          text[::-2], ascii(text))

result = ('%5s %r %.3f %x' % ('ab', DATA, 2.5, 7 ** 30), '{0[big]:>99} {k.real}'.format(DATA, k=1000),
          b'%s %d' % (b'ab', 9))

result = [DATA['text'].encode(name, 'backslashreplace').decode(name) for name in ('utf-8', 'utf-16', 'utf-7', 'cp1252')]

data = bytearray(b'ab' * 300); data[5:9] = b'x' * 99; data += b'c'; view = memoryview(data)[::2]
result = data.split(b'x'), view.tolist(), view.tobytes().hex(), bytes(range(40)).translate(None, b'a')

items = list(numbers(70)); items[3:5] = numbers(20); items.insert(0, 1); del items[::3]; items *= 2
result = (sorted(items, key=str), items[::-1], tuple(items) + (1,), sum(items), max(items, key=float),
          list(zip(items, 'ab')))

table = {str(n): n for n in numbers(12)}; table.update(zip(numbers(9), 'abcdefghi')); table.pop('1001')
result = (table | DATA, list(table.items()), sorted(table.keys() & {1000, 5}), dict.fromkeys(table),
          table == table.copy())

group = set(numbers(30)); group ^= {1, 1000}; group -= {1001}
result = sorted(group | {2}), sorted(frozenset(group) & set(numbers(5))), {1} in group

point = Point(1000) + Point(2000); point.extra = [1]
result = point, point.size, vars(point), dir(point)[-3:], getattr(point, 'absent', None), hasattr(point, 'size')

class Meta(abc.ABCMeta): pass
class Child(Point, metaclass=Meta):
    __slots__ = 'z'
    def __init__(self): super().__init__(1000); self.z = [__class__.__name__]
    def __init_subclass__(cls): pass
result = Child().z, isinstance(Child(), Child), issubclass(int, Child), [each.__name__ for each in Child.__mro__]

def outer(a, /, b=2, *rest, c, **more):
    def inner(): return a, b, rest, c, more, sorted(locals())
    return inner
result = outer(1, 2, 3, *numbers(2), c=4, **DATA)()

def failing():
    with Point(1): {}['key']
    try: int('x')
    except ValueError as error: raise TypeError('why') from error
try: failing()
except TypeError as error: result = error, error.__cause__, error.__traceback__.tb_next.tb_frame.f_code.co_name

try:
    try: raise ExceptionGroup('both', [KeyError(1), OSError(2, 'gone', 'file')])
    except* KeyError as keys: first = keys.exceptions
except* OSError as others: result = first, str(others.exceptions[0])

def delegating(): yield from numbers(3); return (yield 1)
async def produce():
    for n in delegating(): yield n
async def consume(): return [n async for n in produce()]
result = drive(consume())

match [Point(1), DATA, 3, 4]:
    case [Point(x=x), {'list': [first, *_], **rest}, *others]: result = x, first, rest, others

total, point = 0.0, Point(0)
for n in range(40):
    point = point + Point(n * 1000); a, b = divmod(n * 2 ** 60, 7); total += len([a, (b, n / 2)])
result = total, point

result = marshal.loads(marshal.dumps(DATA)), marshal.loads(marshal.dumps(compile(SOURCE, '', 'exec'))).co_names

exec(SOURCE, names := {}); result = names['f'](0), list(names['f'].__code__.co_positions()), eval('1000 + len("a")')

result = len(compile(ast.parse('x = [a + 1.5, "text"]'), '', 'exec').co_code)

result = [pickle.loads(pickle.dumps([DATA, {1}, b'ab', range(3), len], protocol)) for protocol in (0, 2, 5)]

result = json.loads(json.dumps(DATA)), copy.deepcopy(DATA['nested'])

file = io.StringIO(); csv.writer(file).writerows([DATA['list'], ['a,"b"']])
result = list(csv.reader(file.getvalue().splitlines()))

pattern = re.compile(r'(?P<word>\\w+)(?:\\s|$)')
result = (pattern.findall(DATA['text']), pattern.sub(r'<\\1>', 'a bc'), pattern.split('a b'),
          pattern.match('ab').groupdict())

result = (struct.unpack('<2q3sd', struct.Struct('<2q3sd').pack(2 ** 40, -1, b'abc', 2.5)), array.array('d',
          numbers(20)) * 2)

line = collections.deque(numbers(70)); line.rotate(9); ordered = collections.OrderedDict(DATA)
ordered.move_to_end('list')
groups = collections.defaultdict(list); groups[1].append(2)
result = line, ordered, groups, collections.Counter('hello')

result = [list(each) for each in (itertools.product('ab', repeat=2), itertools.permutations('abc'),
          *itertools.tee(numbers(3)),
    itertools.accumulate(numbers(3)), itertools.islice(itertools.cycle('ab'), 5), itertools.zip_longest('a', 'bc'))]

cached = functools.lru_cache(2)(functools.partial(pow, exp=90)); heap = list(numbers(9)); heapq.heappush(heap, 5)
result = [cached(n % 3) for n in range(5)], functools.reduce(operator.mul, heap), operator.attrgetter('x',
          'y')(Point(1))

number = decimal.Decimal('1234.5678' + '9' * 40)
result = number / 7, number.sqrt(), round(number, 2), f'{number:,.3f}', int(number), number.as_tuple().exponent

moment = datetime.datetime.fromisoformat('2024-02-29T01:02:03+09:00') + datetime.timedelta(1.5)
result = moment, moment.strftime('%A %z'), moment.astimezone(datetime.timezone.utc).timetuple(), time.gmtime(10 ** 9)

with open('file', 'w+', encoding='utf-8') as file:
    print(DATA, 2, sep='\\n', file=file); file.seek(0); result = file.readline(), file.tell(), list(file)

os.makedirs('a/b', exist_ok=True)
result = os.listdir('a'), [entry.name for entry in os.scandir('a')], os.stat('a').st_nlink

result = zlib.decompress(zlib.compress(b'ab' * 999)), hashlib.sha256(b'a').hexdigest(), binascii.b2a_base64(b'abc' * 9)

result = bz2.decompress(bz2.compress(b'ab' * 99, 1)), lzma.decompress(lzma.compress(b'ab' * 99, preset=0))

root = ElementTree.fromstring('<a k="v">text<b>\\u20ac</b>tail</a>')
result = root.attrib, list(root.itertext()), root.find('b').tag

database = sqlite3.connect(':memory:')
result = database.execute('select ?, ?, 2.5', (DATA['text'], b'blob')).fetchall()

point = Point(1); point.me = point; reference = weakref.ref(point, id); proxy = weakref.proxy(point)
result = proxy.x, reference() is point

variable = contextvars.ContextVar('v'); context = contextvars.Context(); context.run(variable.set, [1])
local = threading.local(); local.x = 1; line = queue.SimpleQueue(); line.put(2)
result = context[variable], vars(local), line.get()

result = (unicodedata.normalize('NFKD', DATA['text']), unicodedata.name('a'),
          random.Random(7 ** 30).getrandbits(99), list[int] | None)

events = []
def watched(): return sum(numbers(2))
def trace(frame, event, argument):
    events.append((event, frame.f_lineno - watched.__code__.co_firstlineno))
    return trace
sys.settrace(trace)
try: watched()
finally: sys.settrace(None)
result = len(events)
"""


def attempt(code, names, successes, refusals):
    """The result, or None after MemoryError; and whether the script asked for that many allocations."""
    names = dict(names)
    refuse_allocations(successes, refusals)
    try:
        exec(code, names)
    except MemoryError:
        names["result"] = None
    except ExceptionGroup as group:  # From `except*`.
        assert type(group.exceptions[0]) is MemoryError
        names["result"] = None
    finally:
        was_refused = refuse_allocations(0, 0) != refusals
    return names["result"], was_refused


def check(script):
    sys.unraisablehook = id
    exec(PRELUDE, names := {"__name__": "prelude"})
    code = compile(script, "<script>", "exec")
    expected = repr(attempt(code, names, 0, 0)[0])

    def sweep():
        for refusals in 1, 200:
            for successes in itertools.count():
                result, was_refused = attempt(code, names, successes, refusals)
                assert repr(result) == expected or (result is None and was_refused), (successes, refusals, result)
                if not was_refused:
                    assert successes > 0
                    break

    assert not (leaked := growth(sweep, rounds=4)), leaked


check_each(check, SCRIPTS.strip().split("\n\n"))
