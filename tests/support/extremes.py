"""For tests of extreme input. Each case runs in a process of its own, under a cap on memory and time."""

import os
import resource
import signal
import sys
import traceback

with open("/proc/self/statm") as sizes:
    IS_SANITIZED = int(sizes.read().split()[0]) * resource.getpagesize() > 1 << 40

MEMORY_CAP = 1 << 30
SECONDS_CAP = 100 if IS_SANITIZED else 20


def ending(action, *arguments):
    """The name of the exception, or "value"."""
    try:
        action(*arguments)
    except Exception as error:
        return type(error).__name__
    return "value"


def run_capped(check, arguments, memory=MEMORY_CAP):
    """Gives the exit status."""
    sys.stdout.flush()
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        signal.alarm(SECONDS_CAP)
        if not IS_SANITIZED:  # A sanitizer reserves terabytes, and has a cap of its own on each block.
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        check(*arguments)
        os._exit(0)
    except BaseException:
        traceback.print_exc(limit=-5)
        os._exit(1)


def check_each(check, cases, memory=MEMORY_CAP):
    """A case is the arguments of `check`, or its only argument."""
    statuses = {case: run_capped(check, case if isinstance(case, tuple) else (case,), memory) for case in cases}
    failed = [f"status {status}: {case!r:.200}" for case, status in statuses.items() if status != 0]
    assert statuses and not failed, "\n" + "\n".join(failed)
