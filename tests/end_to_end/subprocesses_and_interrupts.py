import signal
import subprocess
import sys
import time
from subprocess import PIPE

text = "한글\n" * 100000
assert subprocess.run("cat | tr -d '\\n'", shell=True, input=text, stdout=PIPE, text=True).stdout == "한글" * 100000
assert subprocess.run(["sh", "-c", "echo $WORD >&2; exit 3"], env={"WORD": "tea"}, stderr=PIPE).stderr == b"tea\n"
for arguments, options, error in [(["./absent"], {}, FileNotFoundError),
                                  (["false"], {"check": True}, subprocess.CalledProcessError),
                                  (["sleep", "60"], {"timeout": 0.05}, subprocess.TimeoutExpired)]:
    try:
        subprocess.run(arguments, **options)
    except error:
        continue
    raise AssertionError(arguments)


def is_asleep(child):
    with open(f"/proc/{child.pid}/stat") as file:
        return file.read().rpartition(")")[2].split()[0] == "S"


for statement, blocks in [("while True: pass", False),
                          ("sum(i * i for i in range(10 ** 15))", False),
                          ("re.match('(a+)+b', 'a' * 60)", False),
                          ("sys.stdin.read()", True),
                          ("input()", True),
                          ("pair = socket.socketpair(); pair[0].recv(1)", True),
                          ("time.sleep(600)", True),
                          ("threading.Event().wait()", True)]:
    program = ("import re, signal, socket, sys, threading, time\n"
               "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # A background job inherits it as ignored.
               f"try:\n  print('ready', flush=True)\n  {statement}\nfinally:\n  print('cleaned up')")
    with subprocess.Popen([sys.executable, "-c", program], stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(0.05)
            while blocks and not is_asleep(child):
                time.sleep(0.01)
            child.send_signal(signal.SIGINT)
            assert child.wait(30) == -signal.SIGINT, statement
        finally:
            child.kill()
        assert child.stdout.read() == "cleaned up\n" and child.stderr.read().endswith("\nKeyboardInterrupt\n")
