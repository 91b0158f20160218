import os  # noqa: F401
import select  # noqa: F401
import signal  # noqa: F401
import subprocess  # noqa: F401
import time  # noqa: F401

from transcript import transcribe

transcribe(r"""
subprocess.run(["sh", "-c", "cat; echo $X >&2; exit 3"], input=b"in", capture_output=True, env={"X": "y"})
subprocess.run(["no-such-program"])
subprocess.run(["true"], cwd="no-such-folder")
subprocess.run(["true"], preexec_fn=lambda: 1 / 0)
reader, writer = os.pipe(); child = os.fork() or os._exit(os.write(writer, b"hi"))
os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), select.select([reader], [], [], 5) == ([reader], [], [])
p = select.poll(); p.register(reader); e = select.epoll(); e.register(reader)
p.poll(0) == e.poll(0) == [(reader, select.POLLIN)], os.read(reader, 9), p.poll(1), e.poll(0.001)
seen = []; signal.signal(signal.SIGUSR1, lambda number, frame: seen.append(number))
signal.raise_signal(signal.SIGUSR1), seen, signal.getsignal(signal.SIGPIPE), signal.getsignal(signal.SIGUSR2)
signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
signal.setitimer(signal.ITIMER_REAL, 0.05), time.sleep(30)
signal.signal(0, signal.SIG_IGN)
""")
