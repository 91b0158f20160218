"""Prints the stacks of running threads, on demand, after a delay, or when a signal arrives."""

# This may be imported at start-up, so it loads no other Python source.
import _faulthandler
import _signal as signal  # type: ignore[import]
import _thread
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import TextIO

_FATAL_SIGNALS = (signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT, signal.SIGSEGV)
_files: dict[int, object] = {}  # By watched signal; keeps each descriptor open.
_watchdog: _thread.LockType | None = None  # Held until the pending dump is cancelled.


def _descriptor(file: "TextIO | int | None") -> int:
    stream = sys.stderr if file is None else file
    if stream is None:
        raise RuntimeError("sys.stderr is None")
    if isinstance(stream, int):
        if stream < 0:
            raise ValueError("file is not a valid file descriptor")
        return stream
    stream.flush()
    return stream.fileno()


def _describe(title: str, frame: "FrameType | None") -> str:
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
    posix.write(descriptor, text.encode("ascii", "backslashreplace"))


def dump_traceback(file: "TextIO | int | None" = None, all_threads: bool = True) -> None:
    _faulthandler.dump(_descriptor(file), all_threads)


def dump_traceback_later(timeout: float, repeat: bool = False, file: "TextIO | int | None" = None,
                         exit: bool = False) -> None:
    """The dump needs the GIL, so native code that never releases it delays the dump."""
    global _watchdog
    if timeout <= 0:
        raise ValueError("timeout must be greater than 0")
    if timeout != timeout:
        raise ValueError("Invalid value NaN (not a number)")
    if timeout > _thread.TIMEOUT_MAX:
        raise OverflowError("timeout value is too large")
    descriptor = _descriptor(file)
    cancel_dump_traceback_later()
    _watchdog = cancelled = _thread.allocate_lock()
    cancelled.acquire()

    def watch(kept_open: object) -> None:
        from datetime import timedelta
        while not cancelled.acquire(timeout=timeout):
            _write(descriptor, f"Timeout ({timedelta(seconds=timeout)})!\n" + "\n".join(_other_threads()))
            if exit:
                posix._exit(1)
            if not repeat:
                return

    _thread.start_new_thread(watch, (sys.stderr if file is None else file,))


def cancel_dump_traceback_later() -> None:
    global _watchdog
    if _watchdog is not None:
        _watchdog.release()
        _watchdog = None


def _watch(signum: int, file: "TextIO | int | None", all_threads: bool, chain: bool) -> None:
    _faulthandler.watch(signum, _descriptor(file), all_threads, chain)
    _files[signum] = sys.stderr if file is None else file


def _forget(signum: int) -> bool:
    was_watched = _faulthandler.forget(signum)
    _files.pop(signum, None)
    return was_watched


def enable(file: "TextIO | int | None" = None, all_threads: bool = True) -> None:
    for signum in _FATAL_SIGNALS:
        _watch(signum, file, all_threads, True)


def disable() -> bool:
    return any([_forget(signum) for signum in _FATAL_SIGNALS])


def is_enabled() -> bool:
    return signal.SIGSEGV in _files


def _refuse_fatal(signum: int) -> None:
    if signum in _FATAL_SIGNALS:
        raise RuntimeError(f"signal {int(signum)} cannot be registered, use enable() instead")


def register(signum: int, file: "TextIO | int | None" = None, all_threads: bool = True, chain: bool = False) -> None:
    _refuse_fatal(signum)
    _watch(signum, file, all_threads, chain)


def unregister(signum: int) -> bool:
    _refuse_fatal(signum)
    return _forget(signum)
