"""What the fuzzer does with an input, for each parser. An exception that leaves one of these functions is a finding."""

import _imugi
import _sre  # type: ignore[import]
import ast
import codecs
import csv
import datetime
import decimal
import io
import json
import json.scanner  # type: ignore[import]
import marshal
import pickle
import re
import struct
import sys
import types
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

TARGETS: dict[str, Callable[[bytes], None]] = {}
TOO_LARGE = RecursionError, MemoryError, OverflowError
warnings.simplefilter("ignore")
sys.unraisablehook = lambda report: None


def target(function: Callable[[bytes], None]) -> Callable[[bytes], None]:
    TARGETS[function.__name__.removeprefix("fuzz_")] = function
    return function


def as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


@target
def fuzz_source(data: bytes) -> None:
    try:
        code = compile(data, "<fuzz>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, *TOO_LARGE):
        return
    with suppress(*TOO_LARGE):
        assert compile(ast.parse(data), "<fuzz>", "exec", dont_inherit=True).co_code == code.co_code
    verify(code)


def verify(code: types.CodeType) -> None:
    """Whatever the compiler writes must pass verification."""
    _imugi.register_code(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            verify(constant)


@target
def fuzz_marshal(data: bytes) -> None:
    try:
        value = marshal.loads(data)
    except (EOFError, ValueError, TypeError, SystemError, *TOO_LARGE):
        return
    with suppress(ValueError, *TOO_LARGE):
        assert type(marshal.loads(marshal.dumps(value))) is type(value)
        repr(value)


class Anything(dict[str, Any]):
    """Stands for every name, so that code gets further than its first one."""

    def __missing__(self, name: str) -> Any:
        return (1000, [1, 2.5], "text", {"a": 1}, lambda *values, **named: values, KeyError, range, self)[len(name) % 8]


@target
def fuzz_bytecode(data: bytes) -> None:
    names: dict[str, Any] = {"__builtins__": Anything(__build_class__=__build_class__)}
    with suppress(BaseException):
        code = marshal.loads(data)
        list(code.co_positions())
        exec(code, names)
    for function in [value for value in names.values() if isinstance(value, types.FunctionType)]:
        with suppress(BaseException):
            result = function(*[[1, 2]] * min(function.__code__.co_argcount, 9))
            result.send(None)
            result.throw(KeyError)


@target
def fuzz_regex(data: bytes) -> None:
    """A pattern, or after a zero byte its compiled words; then a line feed, and the text to search."""
    source, _, subject = data.rpartition(b"\n")
    try:
        if source.startswith(b"\0"):
            pattern = _sre.compile("", 0, list(source[1:].replace(b"\xff", b"")), 2, {}, (None,) * 3)
        else:
            pattern = re.compile(as_text(source))
    except (re.error, RuntimeError, ValueError, *TOO_LARGE):
        return
    for text in as_text(subject), as_text(subject) * 2 + "\u20ac":
        with suppress(RuntimeError, SystemError if source.startswith(b"\0") else RuntimeError):
            spans = [match.span() for match in pattern.finditer(text)]
            assert pattern.subn("", text)[1] == len(spans) == len(pattern.findall(text))
            pattern.split(text)
            if match := pattern.fullmatch(text, 1):
                match.groups()


FORMATTED = (0, -7 ** 30, 1234.5, float("nan"), 1e-300, 2 - 3j, "te\u20act", True, None, [1],
             decimal.Decimal("-12345.678"), datetime.datetime(2024, 2, 29, tzinfo=datetime.timezone.utc))


@target
def fuzz_format(data: bytes) -> None:
    text, refusals = as_text(data), (ValueError, TypeError, LookupError, AttributeError, *TOO_LARGE)
    for value in FORMATTED:
        with suppress(*refusals):
            format(value, text)
        with suppress(*refusals):
            text % ((value,) * max(text.count("%") + text.count("*"), 1))
    actions: list[Callable[[], object]] = [
        lambda: text.format(*FORMATTED, a=FORMATTED), lambda: text % {"a": 1, "": 2.5},
        lambda: data % ((65,) * data.count(b"%")), lambda: data % (b"a",), lambda: data % {b"a": b"b"}]
    for action in actions:
        with suppress(*refusals):
            action()


@target
def fuzz_struct(data: bytes) -> None:
    """A format, a line feed, and the bytes to unpack."""
    text, _, packed = data.partition(b"\n")
    with suppress(struct.error, *TOO_LARGE):
        layout = struct.Struct(text)
        if layout.size < 10_000:
            values = layout.unpack_from(packed.ljust(layout.size, b"\x81"))
            assert repr(layout.unpack(layout.pack(*values))) == repr(values)
            layout.pack_into(bytearray(packed), -len(text), *reversed(values))
        list(layout.iter_unpack(packed))


SLOW_JSON: Any = json.JSONDecoder()
SLOW_JSON.parse_string = json.decoder.py_scanstring  # type: ignore[attr-defined]
SLOW_JSON.scan_once = json.scanner.py_make_scanner(SLOW_JSON)


@target
def fuzz_json(data: bytes) -> None:
    try:
        value = json.loads(as_text(data))
    except (ValueError, RecursionError):
        return
    with suppress(RecursionError):
        assert repr(SLOW_JSON.decode(as_text(data))) == repr(value)
        assert json.dumps(json.loads(json.dumps(value, ensure_ascii=False))) == json.dumps(value)


@target
def fuzz_csv(data: bytes) -> None:
    """The first byte chooses the dialect."""
    bits, text = data[0] if data else 0, as_text(data[1:])
    dialect: dict[str, Any] = {"delimiter": ",\u20ac"[bits & 1], "escapechar": (None, "\\")[bits >> 1 & 1],
                               "doublequote": not bits & 4, "skipinitialspace": bits & 8, "strict": bits & 16,
                               "quoting": bits >> 5 & 3}
    with suppress(csv.Error, ValueError):
        rows = list(csv.reader(io.StringIO(text, newline=""), **dialect))
        csv.writer(plain := io.StringIO(newline="")).writerows(rows)
        assert list(csv.reader(io.StringIO(plain.getvalue(), newline=""))) == [list(map(str, row)) for row in rows]
        csv.writer(io.StringIO(), **dialect).writerows(rows)


class Made(list[Any]):
    def __init__(self, *values: Any, **named: Any) -> None:
        pass


class Unpickler(pickle.Unpickler):
    """It imports nothing."""

    def find_class(self, module: str, name: str) -> Any:
        return Made

    def persistent_load(self, identifier: Any) -> Any:
        return identifier


@target
def fuzz_pickle(data: bytes) -> None:
    try:
        value = Unpickler(io.BytesIO(data), buffers=[b"a", bytearray(1)]).load()
    except (pickle.UnpicklingError, EOFError, ValueError, TypeError, LookupError, AttributeError, *TOO_LARGE):
        return
    with suppress(pickle.PicklingError, TypeError, *TOO_LARGE):
        Unpickler(io.BytesIO(pickle.dumps(value, len(data) % 6))).load()


ENCODINGS = """utf-8 utf-16 utf-16-be utf-32 utf-7 ascii latin-1 cp1252 unicode_escape raw_unicode_escape shift_jis
shift_jis_2004 euc_jp euc_kr cp949 johab gb18030 big5hkscs hz iso2022_jp_2 iso2022_jp_2004 iso2022_kr""".split()
HANDLERS = "strict ignore replace backslashreplace surrogateescape surrogatepass namereplace xmlcharrefreplace".split()


@target
def fuzz_codecs(data: bytes) -> None:
    """The first two bytes choose the encoding and the handler of errors."""
    first, second, *_ = data + b"\0\0"
    encoding, errors, data = ENCODINGS[first % len(ENCODINGS)], HANDLERS[second % len(HANDLERS)], data[2:]
    with suppress(UnicodeError, TypeError):
        data.decode(encoding, errors).encode(encoding, errors)
    with suppress(UnicodeError, TypeError):
        decoder = codecs.getincrementaldecoder(encoding)(errors)
        decoder.decode(data[:len(data) // 2])
        decoder.setstate(decoder.getstate())
        decoder.decode(data[len(data) // 2:], True)
    with suppress(UnicodeError):
        as_text(data).encode(encoding, errors)
    with suppress(ValueError):
        codecs.escape_decode(data, errors)


for name in ENCODINGS:  # An input has too few steps to import one.
    "\uac00".encode(name, "ignore")
