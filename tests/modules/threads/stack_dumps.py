import faulthandler
import os
import re

reader, writer = os.pipe()


def show(pattern):
    text = ""
    while "<module>" not in text:
        text += os.read(reader, 1000).decode()
    assert re.match(pattern, text), text


def dump():
    faulthandler.dump_traceback(writer, all_threads=False)


dump()
show(r'Stack \(most recent call first\):\n  File ".*", line 16 in dump\n  File ".*", line 19 in <module>')
faulthandler.dump_traceback_later(0.05, file=writer)
show(r"Timeout \(0:00:00.050000\)!\nThread 0x[0-9a-f]{16} \(most recent call first\):\n")
faulthandler.cancel_dump_traceback_later()
