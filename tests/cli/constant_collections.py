"""-X collect_always runs the collector at every poll, unless the program has turned it off."""
from processes import run


def collections(*options, start=""):
    program = (f"import gc; {start}\ndef count(): return sum([row['collections'] for row in gc.get_stats()])\n"
               "before = count()\nfor _ in range(5000): pass\nprint(count() - before)")
    return int(run(*options, "-c", program, IMUGI_COLLECT_ALWAYS="").stdout)


assert collections("-Xcollect_always") >= 5000
assert collections() == collections("-Xcollect_always", start="gc.disable()") == 0
