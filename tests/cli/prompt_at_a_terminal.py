import os
import select
import signal
import subprocess
import sys


def expect(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], 20)[0], (wanted, seen)
        seen += os.read(terminal, 1)
    return seen


def start():
    terminal, other_end = os.openpty()
    child = subprocess.Popen([sys.executable, "-q"], stdin=other_end, stdout=other_end, stderr=other_end,
                             env={**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8"})
    expect(terminal, b">>> ")
    return terminal, child


def answer(terminal, keys, wanted):
    os.write(terminal, keys)
    expect(terminal, wanted)


def interrupt(terminal, child):
    """Signal only a silent child, which is waiting for a key. One that is still echoing would not notice yet."""
    seen = b""
    while b"KeyboardInterrupt\r\n>>> " not in seen:
        if select.select([terminal], [], [], 1)[0]:
            seen += os.read(terminal, 1)
        elif b"Keyboard" not in seen:
            child.send_signal(signal.SIGINT)


LEFT, UP = b"\x1b[D", b"\x1b[A"
terminal, child = start()
answer(terminal, b"1234" + LEFT + LEFT + b"*\n", b"408\r\n>>> ")
answer(terminal, b"if True:\n", b"... ")
answer(terminal, b"  unfinished", b"unfinished")
interrupt(terminal, child)
answer(terminal, b"6 * 111\n", b"666\r\n>>> ")
os.write(terminal, b"raise SystemExit(3)\n")
assert child.wait() == 3

terminal, child = start()
answer(terminal, UP + UP + b"\n", b"666\r\n>>> ")
answer(terminal, b"divm\t17, 5)\n", b"(3, 2)\r\n>>> ")
answer(terminal, b"str.isd\t", b"str.isdigit(")
answer(terminal, b"igit('1')\n", b"True\r\n>>> ")
answer(terminal, b"if True:\n\t5 * 111\n\n", b"555\r\n>>> ")
answer(terminal, "len('한글') * 111\n".encode(), b"222\r\n>>> ")
answer(terminal, b"input('na' + 'me? ').upper()\n", b"name? ")
answer(terminal, b"ac" + LEFT + b"b\n", b"'ABC'\r\n>>> ")
answer(terminal, b"import readline; readline.set_startup_hook(lambda: readline.insert_text('7 * '))\n", b"\n>>> ")
answer(terminal, b"readline.set_startup_hook().__class__.__name__\n", b"'" + b"NoneType" * 7 + b"'\r\n>>> ")
os.write(terminal, b"\x04")
assert child.wait() == 0
