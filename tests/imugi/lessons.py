# Each lesson's page has its program's code and its real output, and the examples run.
import pathlib
import re

from processes import run

ROOT = pathlib.Path(__file__).parents[2]


def blocks(page, language):
    return "".join(re.findall(rf"(?s)```{language}\n(.*?)```", page))


def steady(output):
    """Without addresses, times and the allocator's rounding, which differ between runs and builds."""
    return re.sub(r"0x[0-9a-f]{6,}| +\d+ ns|\d+ allocated", "?", output)


programs = sorted(ROOT.glob("docs/lessons/*.py"))
assert len(programs) == 5
for program in programs:
    page = program.with_suffix(".md").read_text("utf-8")
    _, *code = filter(None, program.read_text("utf-8").splitlines())
    assert list(filter(None, blocks(page, "python").splitlines())) == code, program
    output = run(str(program)).stdout
    assert steady(output) == steady(blocks(page, "text")), f"{program} printed\n{output}"

assert "len(items) is size" in run("-m", "imugi", "audit", str(ROOT / "docs/lessons/small_ints.py"), status=1).stdout
assert run(str(ROOT / "examples/int_sizes.py")).stdout == (ROOT / "docs/images/int_sizes.svg").read_text("utf-8")
tour = run(str(ROOT / "examples/tour.py")).stdout
assert "register machine: 6 instructions" in tour and "CallLen" in tour
for example in ("examples/sharing.py", "docs/lessons/names_and_objects.py"):
    assert run("-m", "imugi", "trace", str(ROOT / example)).stdout == run(str(ROOT / example)).stdout
