"""Arguments with which ncurses would touch memory that is not its own, as it does under CPython."""

import os
import subprocess
import sys

PROGRAM = """
import curses

def refuses(action, *arguments):
    try:
        action(*arguments)
    except curses.error:
        return True

screen, huge = curses.initscr(), 2 ** 31 - 1
assert refuses(curses.tparm, b"%p1%5l%d", 1) and refuses(screen.resize, 65536, 80)
assert refuses(curses.newwin, 5, 5, 32768, 0) and refuses(screen.derwin, 1, 3, huge, 0)
screen.insdelln(huge), screen.insdelln(-huge - 1), screen.hline("-", -huge - 1)

small = curses.newwin(2, 3)
small.addstr("abcde")
assert refuses(small.overwrite, screen, 0, 0, -1, 0, 0, 2)
small.overwrite(screen, 0, 0, 0, 0, 2, 3)
assert [screen.instr(y, 0, 4) for y in range(3)] == [b"abc ", b"de  ", b"    "]

for beyond in curses.newwin(20, 5, 20, 7), curses.newwin(5, 79, 19, 70):
    beyond.untouchwin(), beyond.redrawwin()
    assert beyond.is_wintouched()
    beyond.refresh()

narrow = curses.newwin(300, 1)
narrow.border(*"12345678")
assert narrow.getyx() == (0, 0) and [narrow.instr(y, 0) for y in (0, 1, 299)] == [b"6", b"2", b"8"]
narrow.box()
assert [narrow.inch(y, 0) for y in (0, 1, 299)] == [curses.ACS_URCORNER, curses.ACS_VLINE, curses.ACS_LRCORNER]
"""
subprocess.run([sys.executable, "-c", PROGRAM], check=True, stdout=subprocess.DEVNULL,
               env=os.environ | {"TERM": "xterm", "LINES": "24", "COLUMNS": "80"})
