import faulthandler
import os
import time

# The file stays open, so the dump cannot land in another that takes its descriptor.
faulthandler.dump_traceback_later(0.01, file=open("dump", "w"))
with open("other", "w"):
    while not os.path.getsize("dump") and not os.path.getsize("other"):
        time.sleep(0.01)
assert os.path.getsize("other") == 0

for timeout, error in (1e100, OverflowError), (float("nan"), ValueError), (0, ValueError):
    try:
        faulthandler.dump_traceback_later(timeout)
    except error:
        continue
    raise AssertionError(timeout)
faulthandler.cancel_dump_traceback_later()
