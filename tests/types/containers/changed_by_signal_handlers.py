# A signal handler may run in the middle of a native loop, and empty the container that the loop is reading.
import _thread
import functools
import marshal
import signal


class SignalOnDeath:
    """Leaves a signal pending with no Python code after it, so that a native loop is the first to notice."""

    __del__ = functools.partial(_thread.interrupt_main, signal.SIGUSR1)

    def __bool__(self):
        return False


class Unequal:
    def __eq__(self, other):
        return SignalOnDeath()


class Four:
    def __index__(self):
        self = SignalOnDeath()  # noqa: F841
        return 4


def cleared_by_signal(container):
    signal.signal(signal.SIGUSR1, lambda *details: container.clear())
    return container


def is_empty(container):
    return not container  # The handler has run by the start of this call at the latest.


items = cleared_by_signal([Unequal(), [float(i) for i in range(3)]])
assert [2] not in items
assert is_empty(items)

data = cleared_by_signal(bytearray(100))
assert not data.startswith((b"x", b"y"), Four())
assert is_empty(data)

items = cleared_by_signal([[float(i)] for i in range(100)])
assert marshal.loads(marshal.dumps(items, Four())) == [[float(i)] for i in range(100)]
assert is_empty(items)

signal.signal(signal.SIGUSR1, signal.SIG_DFL)
