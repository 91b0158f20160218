"""The conformance tool fails on a new miss, on a listed test that passes, and on a crash or hang."""
import contextlib
import io
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "tools" / "conformance"))
from check import Outcome, report, settled  # noqa: E402
from expectations import parse  # noqa: E402
from run_lists import ModuleRun  # noqa: E402


def judge(listed, tested, reference, status="0"):
    outcomes = [Outcome("m", ModuleRun(tested, status), ModuleRun(reference, "0")),
                Outcome("n", ModuleRun({"a": "pass"}, "0"), ModuleRun({}, "0"))]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        verdict = report("list", outcomes, parse("# Comment\n[cause]\n" + listed, ["m", "n"]))
    return verdict, output.getvalue()


for result in {"a": "fail"}, {"a": "skip"}, {}:
    verdict, text = judge("", result | {"b": "pass"}, {"a": "pass"})
    assert not verdict and "new failure: m a\n" in text and "75.00% mean" in text and "2 of 3 tests" in text, text
    assert judge("m a", result, {"a": "pass"})[0]
    assert judge("m a ?", result, {"a": "pass"})[0]
    assert judge("", result, {"a": "fail"})[0]

verdict, text = judge("m a", {"a": "pass"}, {})
assert not verdict and "listed, but passes: m a\n" in text and "passes: n" not in text, text
assert judge("m a ?", {"a": "pass"}, {})[0]
assert judge("m C.*", {"Cx": "pass"}, {"C.a": "pass", "C.b": "pass"})[0]
assert not judge("m C.*", {"C.a": "pass"}, {"C.b": "pass"})[0]

for status, line in ("-11", "crash: m (status -11)"), ("timeout", "hang: m"):
    verdict, text = judge("m *", {}, {"a": "pass"}, status)
    assert not verdict and line in text, text

assert settled(ModuleRun({"a": "pass", "b": "pass", "b#2": "fail", "c": "skip"}, "1")) == {"a"}

for text in "m a", "[cause]\nother a", "[cause]\nm":
    try:
        parse(text, ["m"])
    except ValueError as error:
        assert str(error).startswith("line ")
    else:
        raise AssertionError(text)
