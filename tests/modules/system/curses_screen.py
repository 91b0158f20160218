import curses
import curses.panel
import fcntl
import io
import os
import struct
import sys
import termios
import threading

from transcript import transcribe

sys.stdout = open(os.dup(1), "w")
terminal, other_end = os.openpty()
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 10, 30, 0, 0))
os.dup2(other_end, 0)
os.dup2(other_end, 1)
os.environ["TERM"] = "xterm"
curses.use_env(True)
for name in "LINES", "COLUMNS":
    os.environ.pop(name, None)
drawn, saved = bytearray(), io.BytesIO()


def watch():
    while b"THE END" not in drawn:
        drawn.extend(os.read(terminal, 4096))


watcher = threading.Thread(target=watch, daemon=True)
watcher.start()
transcribe(r"""
curses.beep()
screen = curses.initscr()
curses.LINES, curses.COLS, screen.getmaxyx(), curses.tigetnum("colors"), curses.tparm(curses.tigetstr("cup"), 2, 3)
curses.color_pair(1)
curses.start_color(), curses.init_pair(1, curses.COLOR_RED, curses.COLOR_BLUE), curses.pair_content(1)
curses.init_pair(1, 8, 0)
screen.addstr(1, 2, "녹차 tea", curses.A_BOLD | curses.color_pair(1))
screen.getyx(), screen.instr(1, 2, 10).decode(), hex(screen.inch(1, 7))
screen.addch("!"), hex(screen.inch(1, 10))
screen.addstr(1, 2, 3)
screen.move(10, 0)
inner = screen.derwin(3, 6, 4, 4)
inner.box(), inner.getparyx(), screen.inch(4, 4) == curses.ACS_ULCORNER
inner.putwin(saved); saved.seek(0)
curses.getwin(saved).getmaxyx()
low, high = (curses.panel.new_panel(curses.newwin(2, 2, 8, x)) for x in (0, 1))
low.above() is high, low.top(), curses.panel.top_panel() is low, high.hide(), high.hidden()
del low, high
curses.panel.top_panel()
curses.cbreak(), curses.noecho(), screen.keypad(True), os.write(terminal, "\x1bOAa한line\n".encode())
screen.getch() == curses.KEY_UP, screen.getkey(), screen.get_wch(), screen.getstr()
screen.nodelay(True), screen.getch()
screen.getkey()
screen.addstr(8, 0, "THE END"), screen.refresh(), watcher.join(), "녹차".encode() in drawn
curses.endwin(), curses.isendwin()
""")
sys.stdout.flush()
