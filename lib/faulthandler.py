"""Prints the stacks of running threads, on demand or after a delay. Imugi has no handlers for fatal signals."""

import _thread
import os
import sys
from types import FrameType
from typing import NoReturn, TextIO

_watchdog: _thread.LockType | None = None  # Held until the pending dump is cancelled.


def _descriptor(file: TextIO | int | None) -> int:
    stream = sys.stderr if file is None else file
    if isinstance(stream, int):
        return stream
    stream.flush()
    return stream.fileno()


def _describe(title: str, frame: FrameType | None) -> str:
    lines = [f"{title} (most recent call first):\n"]
    while frame is not None:
        lines.append(f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}\n')
        frame = frame.f_back
    return "".join(lines)


def _other_threads() -> list[str]:
    frames = sys._current_frames()
    del frames[_thread.get_ident()]
    return [_describe(f"Thread {thread:#018x}", frame) for thread, frame in frames.items()]


def _write(descriptor: int, text: str) -> None:
    os.write(descriptor, text.encode("ascii", "backslashreplace"))


def dump_traceback(file: TextIO | int | None = None, all_threads: bool = True) -> None:
    title = f"Current thread {_thread.get_ident():#018x}" if all_threads else "Stack"
    stacks = _other_threads() if all_threads else []
    _write(_descriptor(file), "\n".join([*stacks, _describe(title, sys._getframe(1))]))


def dump_traceback_later(timeout: float, repeat: bool = False, file: TextIO | int | None = None,
                         exit: bool = False) -> None:
    """The dump needs the GIL, so native code that never releases it delays the dump."""
    global _watchdog
    if timeout <= 0:
        raise ValueError("timeout must be greater than 0")
    descriptor = _descriptor(file)
    cancel_dump_traceback_later()
    _watchdog = cancelled = _thread.allocate_lock()
    cancelled.acquire()

    def watch() -> None:
        from datetime import timedelta
        while not cancelled.acquire(timeout=timeout):
            _write(descriptor, f"Timeout ({timedelta(seconds=timeout)})!\n" + "\n".join(_other_threads()))
            if exit:
                os._exit(1)
            if not repeat:
                return

    _thread.start_new_thread(watch, ())


def cancel_dump_traceback_later() -> None:
    global _watchdog
    if _watchdog is not None:
        _watchdog.release()
        _watchdog = None


def enable(file: TextIO | int | None = None, all_threads: bool = True) -> NoReturn:
    raise NotImplementedError("Imugi cannot print a traceback on a fatal signal")


def disable() -> bool:
    return False


def is_enabled() -> bool:
    return False
