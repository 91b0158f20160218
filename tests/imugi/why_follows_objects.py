"""The answer belongs to the object: it outlasts the code, and does not pass to an equal value in the same memory."""

import ast
import gc
import importlib
import marshal
import sys
import tracemalloc

from imugi import why
from processes import write

# A constant dies, and a value made at run time is likely to take its place.
for source, make in [("5000", lambda: int("5000")), ("2.5", lambda: float("2.5")), ("(7, 8)", lambda: tuple([7, 8])),
                     ("'a b'", lambda: " ".join("ab")), ("b'a b'", lambda: b" ".join([b"a", b"b"]))]:
    constant = eval(source)
    assert why(constant, constant).reason == "shared-constant" and sys.getrefcount(constant) == 2
    del constant
    made = make()
    assert why(made, made).reason == "alias", source


def changed_in_place(source, extra):
    value = eval(source)
    value += extra
    return value


for source, extra in [("5000", 1), ("2.5", 1.0), ("'a b'", "c")] * 20:
    made = changed_in_place(source, extra)
    assert why(made, made).reason == "alias", source

for data in (ast.literal_eval("5000"), marshal.loads(marshal.dumps(5000))):
    assert why(data, data).reason == "alias"

# Modules, compiled the first time and loaded from their .pyc the second.
write("settings.py", """
    LIMIT = 60 * 60
    NAMES = ('a b', 4000)
    BUILT = int('3600')
    FROM_DEAD_CODE = [7000 for _ in 'x'][0]
    def later(): return 'c d'
""")
sys.path.insert(0, "")
sys.dont_write_bytecode = False
for _ in range(2):
    sys.modules.pop("settings", None)
    importlib.invalidate_caches()
    settings = importlib.import_module("settings")
    answer = why(settings.LIMIT, 3600)
    assert answer.reason == "separate-constants" and "folded `60 * 60`" in answer.explanation, answer
    assert [(p.line, p.column, p.folded) for p in answer.positions if p.filename == settings.__file__] == [(1, 9, True)]
    assert why(settings.BUILT, settings.LIMIT).reason == "made-at-run-time"
    assert why(settings.NAMES[1], 4000).reason == why(settings.FROM_DEAD_CODE, 7000).reason == "separate-constants"
    gc.freeze()
    frozen = gc.get_freeze_count()
    assert why(settings.later(), settings.later()).reason == "shared-constant"
    assert 0 < gc.get_freeze_count() <= frozen
    gc.unfreeze()

# Without the source there is still a verdict.
write("settings.py", "not Python any more")
assert why(settings.LIMIT, 3600).reason == "separate-constants"
early = eval("9000")
for number in range(5000):
    eval(f"{number} + 0.5")
answer = why(early, 9000)
assert answer.reason == "separate-constants" and "no longer known" in answer.explanation, answer

# Files as they are saved.
for data in (b"\xef\xbb\xbf\r\nx = '\xc3\xa9' and 8000", b"# coding: latin-1\nx = '\xe9' and 8000\n"):
    namespace = {}
    exec(compile(data, "<saved>", "exec"), namespace)
    assert str(why(namespace["x"], namespace["x"]).positions[0]) == "<saved>:2:13"

tracemalloc.start()
assert why(eval("5000"), int("5000")).reason == "made-at-run-time"
assert why(eval("5000"), eval("5000")).reason == "separate-constants"
tracemalloc.stop()


class Awkward:
    def __eq__(self, other):
        raise ValueError

    __repr__ = __eq__


assert why(Awkward(), Awkward()).reason == "unknown"
assert why(10 ** 5000, 10 ** 5000).reason == "made-at-run-time"
