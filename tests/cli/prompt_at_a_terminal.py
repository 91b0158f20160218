import fcntl
import os
import select
import signal
import subprocess
import sys
import termios
import time

LEFT, UP, BACKSPACE, CTRL_C, CTRL_D = "\x1b[D", "\x1b[A", "\x7f", "\x03", "\x04"


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Prompt:
    def __init__(self, *options):
        self.terminal, self.other_end = os.openpty()
        self.settings = termios.tcgetattr(self.other_end)
        self.child = subprocess.Popen(
            [sys.executable, "-q", *options], stdin=self.other_end, stdout=self.other_end, stderr=self.other_end,
            env={**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8"}, start_new_session=True, preexec_fn=take_terminal)
        self.type("", ">>> ")

    def type(self, keys, wanted):
        os.write(self.terminal, keys.encode())
        seen = b""
        while wanted.replace("\n", "\r\n").encode() not in seen:
            assert select.select([self.terminal], [], [], 40)[0], (wanted, seen)
            seen += os.read(self.terminal, 1)

    def wait_until_asleep(self):
        """A signal that comes just before a read starts is noticed only after it."""
        while True:
            with open(f"/proc/{self.child.pid}/stat") as file:
                if file.read().rpartition(")")[2].split()[0] == "S":
                    return
            time.sleep(0.01)

    def leave(self, keys, status):
        os.write(self.terminal, keys.encode())
        assert self.child.wait() == status
        assert termios.tcgetattr(self.other_end) == self.settings


prompt = Prompt()
prompt.type("1234" + LEFT + LEFT + "*\r", "408\n>>> ")
prompt.type("1111", "1111")
prompt.wait_until_asleep()
prompt.child.send_signal(signal.SIGSTOP)  # What follows is what a shell does between Ctrl-Z and fg.
os.waitpid(prompt.child.pid, os.WUNTRACED)
termios.tcsetattr(prompt.other_end, termios.TCSADRAIN, prompt.settings)
prompt.child.send_signal(signal.SIGCONT)
prompt.type("", ">>> 1111")
prompt.type(LEFT + LEFT + "*\r", "121\n>>> ")
prompt.type("if True:\r", "... ")
prompt.type("  unfinished", "unfinished")
prompt.wait_until_asleep()
prompt.type(CTRL_C, "KeyboardInterrupt\n>>> ")
prompt.type("for n in iter(int, 1): 'spun' in dir() or print(spun := 'spin' * 2)\r\r", "spinspin\n")
prompt.type(CTRL_C, "KeyboardInterrupt\n>>> ")
prompt.type("6 * 111\r", "666\n>>> ")
prompt.leave("raise SystemExit(3)\r", 3)

prompt = Prompt()
prompt.type(UP + UP + "\r", "666\n>>> ")
prompt.type("divm\t17, 5)\r", "(3, 2)\n>>> ")
prompt.type("str.isd\t", "str.isdigit(")
prompt.type("igit('1')\r", "True\n>>> ")
prompt.type("if True:\r\t5 * 111\r\r", "555\n>>> ")
prompt.type("ascii('한굴날" + LEFT + BACKSPACE + "글\x05')\r", "\"'\\\\ud55c\\\\uae00\\\\ub0a0'\"\n>>> ")
prompt.type("녹차한잔 = 111\r녹차\t * 2\r", "222\n>>> ")
pasted = "def total():\r" + "".join(f"    n{i} = {i} * 11\r" for i in range(100)) + "    return n99 + n1\r\rtotal()\r"
prompt.type(pasted, "1100\n>>> ")
prompt.type("input('na' + 'me? ').upper()\r", "name? ")
prompt.type("ac" + LEFT + "b\r", "'ABC'\n>>> ")
prompt.type("input('na' + 'me? ')\r", "name? ")
prompt.type(CTRL_D, "EOFError")
prompt.type("", ">>> ")
prompt.type("import readline; readline.set_startup_hook(lambda: readline.insert_text('7 * '))\r", "\n>>> ")
prompt.type("readline.set_startup_hook().__class__.__name__\r", "'" + "NoneType" * 7 + "'\n>>> ")
prompt.type("readline.parse_and_bind('bind ' + 'a' * 5000 + ' ed-insert') or 8 * 111\r", "888\n>>> ")
prompt.leave(CTRL_D, 0)

# As when libedit is not installed.
prompt = Prompt("-i", "-c", "import sys; sys.modules['_libedit'] = None")
prompt.type("if True:\r  4 * 111\r\r", "444\n>>> ")
prompt.wait_until_asleep()
prompt.type(CTRL_C, "KeyboardInterrupt\n>>> ")
prompt.leave(CTRL_D, 0)
