"""Over 200 pairs, why() gives CPython's answer to `a is b` and the stated reason, however the code was compiled."""

import itertools
import py_compile
import sys

from processes import CPYTHON, run, write

SAME = ("small-int", "singleton", "interned", "shared-constant", "alias")
PRELUDE = """
import sys, marshal, collections
def same(value): return value

def add(left, right): return left + right

def copy(value): return marshal.loads(marshal.dumps(value))

"""

# In each group, every two expressions have one value.
SMALL_INTS = [("0", "1 - 1", "int('0')", "len([])"), ("256", "2 ** 8", "add(255, 1)", "int(256.0)"),
              ("-5", "~4", "add(-2, -3)", "int('-5')"), ("7", "10 ** 30 % 10 + 7", "copy(7)")]
SINGLETONS = [("None", "{}.get(1)"), ("True", "not 0", "bool(2)"), ("False", "1 > 2"), ("...", "Ellipsis"),
              ("NotImplemented", "(1).__add__('')"), ("()", "tuple([])", "(1,)[1:]"), ("''", "'abc'[3:]", "str()"),
              ("b''", "bytes()"), ("'!'", "chr(33)", "same('hi!')[2]"), ("'é'", "chr(233)"), ("'a'", "same('a')"),
              ("same(b'xy')[:1]", "same(b'yx')[1:]")]
INTERNED = [("'python'", "'py' + 'thon'", "sys.intern(add('py', 'thon'))"), ("'_x9'", "'_' 'x9'"),
            ("'123'", "sys.intern(str(123))"), ("'aaaa'", "'a' * 4"), ("'name'", "('name', 1)[0]")]
CONSTANTS = [("257", "256 + 1", "0x101"), ("-6", "-2 * 3", "~5"), ("1024", "2 ** 10", "1 << 10", "(1024, 0)[0]"),
             ("123456789101112131415", "123456789101112131414 + 1"), ("1.5", "3 / 2", "15e-1"), ("0.0", "1.0 - 1"),
             ("2j", "1j * 2"), ("'python!'", "'python' + '!'", "'pyth' 'on!'"), ("'two words'", "'two ' + 'words'"),
             ("'파이썬'", "'파이' + '썬'"), ("'한'", "'한글'[0]"), ("b'word'", "b'wo' + b'rd'"),
             ("(1, 2)", "(1,) + (2,)"), ("('a b', (1.5, None))", "('a b',) + ((1.5, None),)")]
# A constant, and ways to make its value at run time.
MADE = [("257", "add(256, 1)", "int('257')", "copy(257)"), ("-6", "add(-3, -3)", "-same(6)"),
        ("10 ** 30", "int('1' + '0' * 30)"), ("1.5", "add(1, 0.5)", "float('1.5')"), ("2j", "complex(0, 2)"),
        ("'python'", "add('py', 'thon')", "''.join(['py', 'thon'])", "'PYTHON'.lower()"),
        ("'python!'", "add('python', '!')", "f'{same(\"python\")}!'"), ("'한'", "chr(0xd55c)"),
        ("b'word'", "'word'.encode()"), ("(1, 2)", "tuple([1, 2])", "(same(1), 2)")]
NEVER_CONSTANT = ["[]", "[1]", "{}", "{1}", "frozenset({1})", "range(3)", "bytearray(2)", "'a' * 5000", "2 ** 200",
                  "(0,) * 300", "(1, [])", "'%d!' % 10"]
UNEQUAL = ["0", "257", "1.5", "'python'", "b'python'", "None", "(1, 2)", "[1, 2]"]
KEPT_APART = [("1", "1.0"), ("1", "True"), ("1000", "1000.0"), ("0.0", "-0.0"), ("(1,)", "(1.0,)"), ("2.0", "2 + 0j")]


def pairs_within(groups):
    return [pair for group in groups for pair in [(group[0], group[0]), *itertools.combinations(group, 2)]]


# Two expressions, the reason within one compilation, and the reason across two.
CASES = [
    *[(*pair, "small-int", "small-int") for pair in pairs_within(SMALL_INTS)],
    *[(*pair, "singleton", "singleton") for pair in pairs_within(SINGLETONS)],
    *[(*pair, "interned", "interned") for pair in pairs_within(INTERNED)],
    *[(*pair, "shared-constant", "separate-constants") for pair in pairs_within(CONSTANTS)],
    *[(*pair, "made-at-run-time", "made-at-run-time") for group in MADE for pair in itertools.combinations(group, 2)],
    *[(made, made, "made-at-run-time", "made-at-run-time") for made in NEVER_CONSTANT],
    *[(made, "a", "alias", "alias") for made in [*NEVER_CONSTANT, "int('1000')", "add('a', 'b')", "object()", "len"]],
    *[(group[0], "same(a)", "shared-constant", "shared-constant") for group in CONSTANTS],
    *[(*pair, "not-equal", "not-equal") for pair in itertools.combinations(UNEQUAL, 2)],
    *[(*pair, "separate-constants", "separate-constants") for pair in KEPT_APART],
    ("float('nan')", "float('nan')", "not-equal", "not-equal"),
    ("sys.intern(add('a ', 'b'))", "sys.intern(add('a', ' b'))", "interned", "interned"),
    ("sys.intern(add('c ', 'd'))", "'c d'", "made-at-run-time", "made-at-run-time"),
    ("eval('1000')", "eval('1000')", "separate-constants", "separate-constants"),
    ("eval('1000')", "1000", "separate-constants", "separate-constants"),
    ("(lambda: 1000)()", "1000", "shared-constant", "separate-constants"),
    ("[2000 for _ in 'x'][0]", "2000", "shared-constant", "separate-constants"),
    ("collections.namedtuple('P', 'x')(1)", "(1,)", "made-at-run-time", "made-at-run-time"),
    ("compile('1', '', 'eval')", "compile('1', '', 'eval')", "unknown", "unknown"),
]
assert len(CASES) > 200, len(CASES)

ASKS = {CPYTHON: "def ask(a, b): print(a is b)\n\n",
        sys.executable: "import imugi\ndef ask(a, b): answer = imugi.why(a, b); print(answer.same, answer.reason)\n\n"}
SEPARATELY = "".join(f"a = {left}\nb = {right}\nask(a, b)\n" for left, right, *_ in CASES)
ONE_STATEMENT = "".join(f"a = {left}; b = {right}; ask(a, b)\n" for left, right, *_ in CASES)
THROUGH_EXEC = "".join(f"exec({f'a = {left}'!r})\nexec({f'b = {right}'!r})\nask(a, b)\n" for left, right, *_ in CASES)


def in_a_file(program, text):
    write("pairs.py", text)
    return run("pairs.py", program=program)


def from_bytecode(program, text):
    write("pairs.py", text)
    return run(py_compile.compile("pairs.py", "pairs.pyc", doraise=True), program=program)


def as_a_command(program, text):
    return run("-c", text, program=program)


def at_the_prompt(program, text):
    return run("-i", "-q", program=program, text=text)


for how, statements, is_one_compilation in [
        (in_a_file, SEPARATELY, True), (from_bytecode, SEPARATELY, True), (as_a_command, SEPARATELY, True),
        (at_the_prompt, SEPARATELY, False), (at_the_prompt, ONE_STATEMENT, True), (in_a_file, THROUGH_EXEC, False)]:
    truths, answers = (how(program, PRELUDE + ask + statements).stdout.splitlines() for program, ask in ASKS.items())
    for (left, right, together, apart), truth, answer in zip(CASES, truths, answers, strict=True):
        reason = together if is_one_compilation else apart
        assert answer == f"{truth} {reason}" and (truth == "True") == (reason in SAME), \
            (how.__name__, left, right, truth, answer, reason)
