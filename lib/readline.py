"""Line editing, history and completion for input() and the prompt, on top of libedit."""

import _libedit
import os
import sys
from _operator import index as _index
from collections.abc import Callable

_Path = str | bytes | os.PathLike[str] | None
_RECALLED_LINES = 1000
_MATCHES_SHOWN = 200
_LONGEST_KEY = 100  # libedit copies it to a buffer of fixed size.
_READLINE_VERSION = _READLINE_RUNTIME_VERSION = 0x402  # What libedit itself claims.


class _State:
    def __init__(self) -> None:
        self.history: list[str] = []
        self.history_length = -1
        self.auto_history = True
        self.delimiters = " \t\n`~!@#$%^&*()-=+[{]}\\|;:'\",<>/?"
        self.bindings = {"^I": "ed-insert", "^R": "em-inc-search-prev", "\\e[3~": "ed-delete-next-char"}
        self.vi = False
        self.hooks: dict[str, Callable[..., object] | None] = {}
        self.line = ""
        self.inserted = ""  # By insert_text(), and not yet handed to the editor.
        self.begin = self.end = self.completion_type = 0


_state = _State()


def _text(value: object) -> str:
    """Refuses now what the editor could not be given, and would otherwise spoil every later line."""
    if not isinstance(value, str):
        raise TypeError(f"argument must be str, not {type(value).__name__}")
    if 0 in os.fsencode(value):
        raise ValueError("embedded null character")
    return value


def parse_and_bind(string: str, /) -> None:
    """Apply a libedit `bind KEY COMMAND`, or GNU's `tab: complete` or `set editing-mode`. Others have no effect."""
    match _text(string).encode(errors="replace").decode().replace(":", ": ", 1).split():
        case ["bind", "-v" | "-e" as mode] | ["set", "editing-mode", mode]:
            _state.vi = mode in ("-v", "vi")
        case ["bind", key, command] if len(key) <= _LONGEST_KEY:
            _state.bindings[key.strip("'\"")] = command
        case [key, command] if key.lower() in ("tab:", '"\\t":', '"\\c-i":'):
            _state.bindings["^I"] = "rl_complete" if command.endswith("complete") else "ed-insert"


def _file_name(path: _Path, default: str = "~/.history") -> str | bytes:
    return os.path.expanduser(default) if path is None else os.fspath(path)


def _read_lines(name: str | bytes) -> list[str]:
    with open(name, "rb") as file:
        return [os.fsdecode(line) for ended in file if (line := ended.removesuffix(b"\n").removesuffix(b"\r"))]


def _write_lines(name: str | bytes, lines: list[str], flags: int) -> None:
    data = b"".join(os.fsencode(line) + b"\n" for line in lines)
    with open(os.open(name, os.O_WRONLY | flags, 0o600), "wb") as file:
        file.write(data)


def _replace_history(name: str | bytes, lines: list[str]) -> None:
    """A file's old lines stay until the new ones are written, so that a full disk loses nothing."""
    kept = lines if _state.history_length < 0 else _last(lines, _state.history_length)
    target = os.path.realpath(os.fsdecode(name))
    if not (os.path.isfile(target) and os.access(target, os.W_OK) and os.access(os.path.dirname(target), os.W_OK)):
        return _write_lines(name, kept, os.O_CREAT | os.O_TRUNC)
    draft = f"{target}-{os.urandom(4).hex()}.tmp"
    try:
        _write_lines(draft, kept, os.O_CREAT | os.O_EXCL)
        old = os.stat(target)
        os.chmod(draft, old.st_mode)
        if os.geteuid() == 0:  # Under sudo, the file must stay its owner's.
            os.chown(draft, old.st_uid, old.st_gid)
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _last(lines: list[str], count: int) -> list[str]:
    return lines[max(len(lines) - count, 0):]


def read_init_file(filename: _Path = None, /) -> None:
    """Pass each line of a file, by default ~/.inputrc, to parse_and_bind()."""
    for line in _read_lines(_file_name(filename, "~/.inputrc")):
        parse_and_bind(line)


def read_history_file(filename: _Path = None, /) -> None:
    _state.history += _read_lines(_file_name(filename))


def write_history_file(filename: _Path = None, /) -> None:
    _replace_history(_file_name(filename), _state.history)


def append_history_file(nelements: int, filename: _Path = None, /) -> None:
    """Sessions that share the file keep each other's lines, since it is rewritten only when it is too long."""
    name = _file_name(filename)
    _write_lines(name, _last(_state.history, _index(nelements)), os.O_APPEND)
    if _state.history_length >= 0 and len(lines := _read_lines(name)) > _state.history_length:
        _replace_history(name, lines)


def get_history_length() -> int:
    return _state.history_length


def set_history_length(length: int, /) -> None:
    _state.history_length = _index(length)


def get_current_history_length() -> int:
    return len(_state.history)


def add_history(string: str, /) -> None:
    _state.history.append(_text(string))


def clear_history() -> None:
    _state.history.clear()


def get_history_item(index: int, /) -> str | None:
    """The entry at a position counted from one, unlike the positions that change the history."""
    return _state.history[index - 1] if 0 < _index(index) <= len(_state.history) else None


def _position(position: int) -> int:
    if (position := _index(position)) < 0:
        raise ValueError("History index cannot be negative")
    if position >= len(_state.history):
        raise ValueError(f"No history item at position {position}")
    return position


def remove_history_item(pos: int, /) -> None:
    del _state.history[_position(pos)]


def replace_history_item(pos: int, line: str, /) -> None:
    _state.history[_position(pos)] = _text(line)


def set_auto_history(enabled: bool, /) -> None:
    _state.auto_history = bool(enabled)


def _set_hook(name: str, function: Callable[..., object] | None) -> None:
    if function is not None and not callable(function):
        raise TypeError(f"set_{name}(func): argument not callable")
    _state.hooks[name] = function


def _run_hook(name: str, *arguments: object) -> object:
    """As in CPython, a hook that fails counts as having no answer."""
    hook = _state.hooks.get(name)
    try:
        return None if hook is None else hook(*arguments)
    except Exception:
        return None


def set_completer(function: Callable[[str, int], str | None] | None = None, /) -> None:
    _set_hook("completer", function)


def get_completer() -> Callable[..., object] | None:
    return _state.hooks.get("completer")


def set_startup_hook(function: Callable[[], object] | None = None, /) -> None:
    _set_hook("startup_hook", function)


def set_pre_input_hook(function: Callable[[], object] | None = None, /) -> None:
    _set_hook("pre_input_hook", function)


def set_completion_display_matches_hook(function: Callable[[str, list[str], int], object] | None = None, /) -> None:
    _set_hook("completion_display_matches_hook", function)


def get_completer_delims() -> str:
    return _state.delimiters


def set_completer_delims(string: str, /) -> None:
    _state.delimiters = _text(string)


def get_begidx() -> int:
    return _state.begin


def get_endidx() -> int:
    return _state.end


def get_completion_type() -> int:
    return _state.completion_type


def get_line_buffer() -> str:
    return _state.line[:_state.end] + _state.inserted + _state.line[_state.end:]


def insert_text(string: str, /) -> None:
    _state.inserted += _text(string)


def redisplay() -> None:
    """The editor redraws the line when a hook returns, so only the hook's own output is left to show."""
    sys.stdout.flush()


def _take_inserted() -> str:
    text, _state.inserted = _state.inserted, ""
    return text


def _show_matches(word: str, matches: list[str]) -> None:
    longest = max(map(len, matches))
    if _state.hooks.get("completion_display_matches_hook"):
        _run_hook("completion_display_matches_hook", word, matches, longest)
    else:
        shown = matches[:_MATCHES_SHOWN]
        columns = max(((os.get_terminal_size(1).columns or 80) - 1) // (longest + 2), 1)
        rows = -(-len(shown) // columns)
        print()
        for row in range(rows):
            print("".join(match.ljust(longest + 2) for match in shown[row::rows]).rstrip())
        if len(shown) < len(matches):
            print(f"and {len(matches) - len(shown)} more")
    sys.stdout.flush()


def _complete(line: str, cursor: int) -> tuple[int, str, bool]:
    begin = max((line.rfind(delimiter, 0, cursor) for delimiter in _state.delimiters), default=-1) + 1
    _state.line, _state.begin, _state.end, _state.completion_type = line, begin, cursor, ord("\t")
    word = line[begin:cursor]
    found: list[str] = []
    while isinstance(match := _run_hook("completer", word, len(found)), str):
        found.append(match)
    matches = sorted(set(found))
    shared = os.path.commonprefix(matches)
    if len(matches) > 1 and len(shared) <= len(word):
        _show_matches(word, matches)
        return 0, _take_inserted(), True
    return len(word) if matches else 0, shared + _take_inserted(), False


def _edit_line(prompt: str) -> str:
    """What input() and the prompt call at a terminal. The line keeps its ending, and is empty at the end of input."""
    _state.line, _state.inserted, _state.end = "", "", 0
    _run_hook("startup_hook")
    _run_hook("pre_input_hook")
    earlier_lines, newline, prompt = prompt.rpartition("\n")
    os.write(1, os.fsencode(earlier_lines.replace("\1", "").replace("\2", "") + newline))
    history = [os.fsencode(line) for line in _last(_state.history, _RECALLED_LINES)]
    # GNU marks the invisible parts of a prompt with \1 and \2; libedit has one mark for both ends.
    line = _libedit.edit_line(prompt.replace("\2", "\1"), _take_inserted(), history, _state.bindings, _state.vi,
                              _complete) or ""
    entry = line.removesuffix("\n")
    if _state.auto_history and entry and _state.history[-1:] != [entry]:
        _state.history.append(entry)
    return line
