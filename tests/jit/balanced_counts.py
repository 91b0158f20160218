"""Machine code gives back every reference that it takes, even to the cached ints, which no finaliser could show."""
import marshal
import sys
from pathlib import Path

from leaks import growth
from processes import run
from properties import SCALE, SEED

BATCH = 40
COUNTING = "zero = 0\nfor n in range(3000):\n    zero += str(n) == 'a'\n    for character in str(n): pass"


def check():
    sys.path.append(str(Path(__file__).parents[2] / "tools/random_programs"))
    import execute
    import generate
    import templates

    sys.unraisablehook = id
    assert growth(lambda: exec(COUNTING, {})) == {}
    prelude = marshal.dumps(compile(templates.PRELUDE, "<prelude>", "exec"))
    for first in range(SEED * 1000, SEED * 1000 + BATCH * SCALE, BATCH):
        sources = [generate.generate(seed) for seed in range(first, first + BATCH)]
        leaked = growth(lambda: [execute.run(prelude, source) for source in sources], rounds=5)
        assert not leaked, (first, leaked)


if sys.argv[1:]:
    check()
else:
    for mode in "always", "stress":
        run("-B", f"-Xjit={mode}", __file__, "check", IMUGI_JIT="")
