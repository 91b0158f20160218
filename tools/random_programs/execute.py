"""Runs the programs that come as JSON on standard input, the prelude first, and prints what each has done."""

import gc
import json
import marshal
import math
import sys
from array import array
from collections.abc import Callable


def run(prelude: bytes, source: str) -> str:
    events: list[str] = []

    def log(*values: object) -> None:
        events.append(repr([type(value).__name__ if callable(value) else value for value in values]))

    def note(error: BaseException) -> None:
        lines, entry = [], error.__traceback__
        while entry is not None:
            lines.append(entry.tb_lineno)
            entry = entry.tb_next
        # Once CPython has fused two instructions, it gives the line of the first for an unbound local in the second.
        log(type(error).__name__, str(error), lines[:-1] if isinstance(error, UnboundLocalError) else lines)

    def attempt(function: Callable[[], object]) -> None:
        try:
            log(function())
        except Exception as error:
            note(error)

    names = dict(log=log, note=note, attempt=attempt, seen=set(), NAN=math.nan, INF=math.inf, sqrt=math.sqrt,
                 sin=math.sin, array=array, floor=math.floor, getrefcount=sys.getrefcount, getframe=sys._getframe)
    # Each program gets code objects of its own, since the JIT gives up on those that keep changing.
    exec(marshal.loads(prelude), names)
    exec(compile(source, "<program>", "exec"), names)
    return json.dumps(events)


def main() -> None:
    prelude, *sources = json.load(sys.stdin)
    compiled = marshal.dumps(compile(prelude, "<prelude>", "exec"))
    sys.unraisablehook = lambda report: None
    gc.disable()  # When a cycle goes is no part of the language.
    for source in sources:
        print(run(compiled, source), flush=True)
        gc.collect(0)


if __name__ == "__main__":
    main()
