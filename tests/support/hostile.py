"""Arguments that no sensible program would pass, as source text, and the names that this text needs."""

import gc
import importlib
import io
import itertools

MODULES = """_abc _bisect _codecs _collections _contextvars _csv _datetime _decimal _functools _heapq _json _operator
_pickle _random _sre _statistics _string _struct _weakref _asyncio _elementtree _blake2 _sha3 _md5 _warnings _symtable
_tokenize _opcode _typing _queue array binascii builtins cmath itertools marshal math unicodedata zlib _bz2 _lzma
pyexpat _ast""".split()
# These wait, reach outside the process, or change it for good.
UNSAFE = set("""open input print breakpoint help exit quit license credits copyright __import__ register unregister
register_error field_size_limit setcontext getcontext _set_running_loop _enter_task get_event_loop _get_event_loop
_register_task __loader__ __spec__ __build_class__ __subclasses__ globals locals vars""".split())

victims = []
planted = []  # What meddle() puts into containers; it does nothing while this is empty.


def victim(value):
    victims.append(value)
    return value


def meddle():
    """Spoils each container made since gc.freeze(), among them those that native code believes to be its own."""
    for each in gc.get_objects() if planted else ():
        if type(each) is list:
            each[:] = planted * len(each) if planted[0] else ()
        elif type(each) is dict and "__builtins__" not in each:
            each.update(dict.fromkeys(each, planted[0])) if planted[0] else each.clear()
        elif type(each) is set:
            each.update(planted) if planted[0] else each.clear()


def sabotage():
    """Empties, or starts afresh, everything that the current call may be using."""
    meddle()
    for each in victims[:]:
        for name in "clear", "close", "release", "__init__":
            try:
                getattr(each, name)()
                break
            except Exception:
                pass
        if type(each) in (list, bytearray) and len(victims) % 2:
            each.extend(range(99))


def saboteur(result):
    return lambda *arguments, **keywords: sabotage() or result


ANSWERS = {"index": 1, "int": 1, "float": 1.5, "complex": 1j, "bool": True, "len": 2, "length_hint": 2, "eq": False,
           "lt": True, "gt": True, "hash": 1, "repr": "e", "str": "e", "format": "e", "bytes": b"e", "call": 1,
           "getitem": 1, "add": 1, "radd": 1, "mul": 1, "fspath": "e", "reduce_ex": (int, ()), "deepcopy": 1,
           "del": None, "set_name": None, "instancecheck": False}
METHODS = {f"__{name}__": saboteur(result) for name, result in ANSWERS.items()} | {
    "__iter__": lambda self: (sabotage() or Evil() for _ in range(2)), "keys": saboteur(["a"]), "write": saboteur(1),
    "items": saboteur([(1,)]), "read": saboteur(b"N"), "readline": saboteur(b"1\n"), "utcoffset": saboteur(None)}
Evil = type("Evil", (), METHODS)
Equal = type("Equal", (Evil,), {"__eq__": saboteur(True), "__hash__": saboteur(1)})
EvilText = type("EvilText", (str,), {name: METHODS[name] for name in ("__eq__", "__hash__", "__repr__", "__del__")})
EvilInt = type("EvilInt", (int,), METHODS)


class EvilFile(io.RawIOBase):
    readable = writable = seekable = lambda self: True
    readinto, write, seek, truncate = saboteur(0), saboteur(1), saboteur(0), saboteur(0)


def generator():
    yield Evil()
    yield sabotage()


async def coroutine():
    sabotage()


async def asynchronous_generator():
    yield sabotage()


def caught():
    try:
        raise KeyError(Evil())
    except KeyError as error:
        return error


NAMES = {name: importlib.import_module(name) for name in [*MODULES, "io", "re", "types", "collections"]} | globals()
NAMES["Loop"] = type("Loop", (), dict.fromkeys(["get_debug", "call_soon", "call_exception_handler"], saboteur(False)))

PLAIN = """None; True; 0; 1; 2; -1; 3; 255; 256; 70000; 2**31 - 1; -2**31; 2**32 + 1; 2**62; 2**63 - 1; -2**63; 2**64
-10**30; 1.5; -0.0; 1e308; float('nan'); float('inf'); 1j; ''; 'a'; 'ab c'; 'utf-16'; 'ignore'; 'B'; '%s'; '{}'
'\\0'; '\\ud800'; '\\xe9\\U0001f375'; 'little'; b''; b'a'; b'\\xff' * 9; (); (1,); (1, 2); (0, 0, 0); (-1, 2**62)
(None,) * 4; ('a', None); ((), {}); (b'ab', 1, None); ([], 5); slice(None); slice(None, None, -1)
slice(1, 2**63, 2**62); slice(Evil(), None); slice(0, 9, Evil()); int; list; object; KeyError; len; sabotage; Evil
...; NotImplemented; Evil(); Evil(); Evil(); Evil(); Equal(); Equal(); EvilText('a'); EvilInt(1); (Evil(), Evil())
generator(); x; x; x; [x]"""
SUBJECTS = """[Evil(), Evil(), Equal()]; [3, 1, 2] * 9; [EvilText('a'), 'b']; [[Evil(), 1], (2, 3)]
{Evil(): 1, Evil(): 2}; {'a': Evil(), EvilText('b'): [1]}; {Evil(), Evil(), 1}; frozenset([Evil(), 1])
bytearray(b'ab c' * 9); b'ab c'; 'ab %s {}'; '\\u20ac\\U0001f375 a'; (Evil(), 1); 7; 7**40; 2.5; 2j; range(9)
range(-2**70, 2**70, 3); slice(1, Evil()); memoryview(victim(bytearray(16))); memoryview(bytes(16)).cast('i', [2, 2])
memoryview(bytearray(9))[::-2]; victim({Evil(): 1}).keys(); victim({Evil(): Evil()}).items()
victim({1: Evil()}).values(); iter(victim({1: 2}).items()); iter(victim([Evil(), 1])); reversed(victim([1, 2]))
iter(victim({1, 2})); iter(victim(bytearray(3))); iter('ab'); iter(range(3)); iter(range(2**70))
reversed(victim({1: 2})); enumerate(generator()); zip(generator(), 'ab'); iter(Evil(), 2); map(Evil(), 'ab')
filter(Evil(), 'ab'); types.MappingProxyType(victim({1: Evil()})); types.SimpleNamespace(a=Evil()); generator()
coroutine(); asynchronous_generator(); asynchronous_generator().asend(None); asynchronous_generator().aclose()
caught(); caught().__traceback__; caught().__traceback__.tb_frame; OSError(2, 'a', 'b')
SyntaxError('a', ('f', 1, 1, 't')); UnicodeEncodeError('a', 'text', 1, 2, 'r')
UnicodeDecodeError('a', b'text', 1, 2, 'r'); UnicodeTranslateError('a', 0, 1, 'r'); ExceptionGroup('a', [KeyError()])
ImportError(name='a'); StopIteration(1); lambda a=1, *, b=2: x; generator.__code__; types.CellType(Evil())
types.MethodType(Evil(), 1); property(Evil(), Evil()); classmethod(Evil()); staticmethod(Evil())
super(EvilInt, EvilInt(1)); type('C', (), {}); type('C', (), {'__slots__': ['a']})(); types.ModuleType('m')
list[Evil()]; int | str; [].append; list.append; int.__add__; (1).__add__; dict.__dict__['fromkeys']; int.real
complex.real; array.array('i', range(9)); array.array('u', 'ab'); array.array('d', [1])
iter(victim(array.array('b', [1]))); collections.deque([Evil(), Equal(), 1]); collections.deque(range(70), 70)
iter(victim(collections.deque('ab'))); collections.OrderedDict({Evil(): 1, Evil(): Evil()})
iter(victim(collections.OrderedDict(a=1)).items()); collections.defaultdict(Evil(), a=1)
_collections._tuplegetter(1, 'a'); _functools.partial(Evil(), Evil(), a=Evil())
_functools._lru_cache_wrapper(Evil(), 1, False, Evil()); _functools.cmp_to_key(Evil())(1)
_operator.itemgetter(Evil(), 1); _operator.attrgetter('a.b'); _operator.methodcaller('count', Evil())
_weakref.ref(victim(Evil()), Evil()); _weakref.proxy(victim(Evil())); itertools.chain(generator(), 'a')
itertools.cycle(generator()); itertools.count(2**63 - 2); itertools.tee(generator())[0]
itertools.groupby(generator()); next(itertools.groupby('aab', Evil()))[1]; itertools.islice(generator(), 0, 9, 2)
itertools.product('ab', 'c'); itertools.permutations('abc', 2); itertools.combinations('abc', 2)
itertools.combinations_with_replacement('ab', 2); itertools.accumulate(generator())
itertools.zip_longest(generator(), 'a'); itertools.pairwise(generator()); itertools.repeat(Evil(), 2)
io.BytesIO(b'a\\nb'); io.StringIO('a\\r\\n\\u20ac', None); io.BufferedReader(victim(io.BytesIO(b'a\\nb')), 2)
io.BufferedRandom(EvilFile(), 4); io.BufferedWriter(EvilFile(), 4); io.BufferedRWPair(EvilFile(), EvilFile())
io.TextIOWrapper(victim(io.BytesIO(b'a\\nb')), 'utf-8'); io.TextIOWrapper(io.BufferedRandom(EvilFile()), 'utf-16')
io.IncrementalNewlineDecoder(None, True); re.compile('(a)|(?P<b>b*)'); re.match(b'(a)(x)?', victim(bytearray(b'ab')))
re.compile(b'.').scanner(victim(bytearray(b'ab'))); _struct.Struct('2ip')
_struct.iter_unpack('b', victim(bytearray(3))); _csv.reader(victim(['a,"b', 'c"'])); _csv.writer(Evil())
_pickle.Pickler(Evil()); _pickle.Pickler(io.BytesIO()).memo; _pickle.Unpickler(io.BytesIO(b'(Pa\\nl.'))
_pickle.Unpickler(Evil()).memo; _pickle.PickleBuffer(victim(bytearray(3)))
_json.make_encoder({}, Evil(), Evil(), None, ':', ',', True, False, True)
__import__('json').JSONDecoder(object_hook=Evil()).scan_once
_datetime.datetime(2024, 2, 29, tzinfo=_datetime.timezone.utc); _datetime.date.max; _datetime.time(1)
_datetime.timedelta.min; _datetime.timezone(_datetime.timedelta(0, 60)); _decimal.Decimal('1.50')
_decimal.Decimal('-9e999999'); _decimal.Context(9); _decimal.Context().flags; _random.Random(1)
_contextvars.ContextVar('v'); _contextvars.copy_context(); _asyncio.Future(loop=Loop())
_asyncio.Task(coroutine(), loop=Loop()); _elementtree.Element('a', {'k': Evil()})
__import__('xml.etree.ElementTree').etree.ElementTree.XML('<a>t<b/>u<b/><c/></a>'); _elementtree.TreeBuilder()
_elementtree.XMLParser(); pyexpat.ParserCreate(); zlib.compressobj(); zlib.decompressobj(); _bz2.BZ2Decompressor()
_lzma.LZMADecompressor(); _blake2.blake2b(); _sha3.shake_128(); _ast.Name('a', _ast.Load())
_string.formatter_parser('{a}')"""


def split(text):
    return text.replace("\n", "; ").split("; ")


PLAIN, SUBJECTS = split(PLAIN), split(SUBJECTS)


def make_arguments(random):
    count = random.choice((0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6))
    return ", ".join(random.choice(PLAIN) if random.random() < 0.8 else
                     f"victim({random.choice(SUBJECTS[:random.choice((9, len(SUBJECTS)))])})" for _ in range(count))


def members_of(value):
    unwanted = UNSAFE | {"__class__", "__globals__", "__builtins__", "f_globals", "f_builtins", "f_locals", "f_back"}
    return [name for name in dir(value) if name not in unwanted]


def make_step(random, members):
    """A statement about `x`."""
    name = random.choice(members)
    steps = {f"y = x.{name}({make_arguments(random)})": 20, f"x.{name} = {random.choice(PLAIN)}": 2, f"del x.{name}": 1,
             f"y = x.{name}": 1, f"y = type(x)({make_arguments(random)})": 1}
    return random.choices(list(steps), steps.values())[0]


def make_programs(random):
    """Each is a list of statements, any of which may raise."""
    members = {source: members_of(eval(source, NAMES | {"x": None})) for source in SUBJECTS}
    functions = [f"{module}.{name}" for module in MODULES for name in members_of(NAMES[module])
                 if callable(getattr(NAMES[module], name)) and (module != "_ast" or name == "AST")]
    for source in itertools.cycle(SUBJECTS):
        start = ["x = None", f"x = victim({source})"]
        if random.random() < 0.1:
            start.append("x = victim(type(x).__new__(type(x)))")
        steps = [make_step(random, members[source]) for _ in range(3)]
        steps.append(f"y = {random.choice(functions)}({make_arguments(random)})")
        yield start + [line for step in steps for line in (step, "repr(y), next(y), next(y)")] + ["repr(x), next(x)"]
