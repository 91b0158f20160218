import os
import resource
import termios
import tty

_, terminal = os.openpty()
tty.setraw(terminal)
settings = termios.tcgetattr(terminal)
print(settings[3] & termios.ECHO, settings[6][termios.VMIN], settings[6][termios.VINTR])
termios.tcsetwinsize(terminal, (24, 100))
print(termios.tcgetwinsize(terminal))
try:
    termios.tcgetattr(os.pipe()[0])
except termios.error as error:
    print(error)

resource.setrlimit(resource.RLIMIT_NOFILE, (50, 60))
print(resource.getrlimit(resource.RLIMIT_NOFILE), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 0)
try:
    resource.setrlimit(resource.RLIMIT_NOFILE, (60, 50))
except ValueError as error:
    print(error)
