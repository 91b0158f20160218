"""`-m imugi trace`: run a program under the recorder, and write a page that steps through it."""

import argparse
import ast
import codeop
import marshal
import os
import posix
import sys
import warnings
from types import CodeType
from typing import Any, NoReturn, TextIO

import _imugi_trace
import _thread
import _tracemalloc

from ._program import CommandError, Outcome, Program
from ._trace_page import make_page

DEFAULT_STEPS = 10_000
MOST_STEPS = 200_000


def _step_count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MOST_STEPS):
        raise argparse.ArgumentTypeError(f"must be a number from 1 to {MOST_STEPS}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", metavar="PROGRAM", help="a Python source file")
    parser.add_argument("-o", dest="page", metavar="PAGE", default="trace.html", help="default: %(default)s")
    parser.add_argument("--prompt", action="store_true", help="compile each statement by itself, as the prompt does")
    parser.add_argument("--max-steps", type=_step_count, default=DEFAULT_STEPS, metavar="N",
                        help="stop the program after this many instructions (default: %(default)s)")
    parser.add_argument("--args", nargs=argparse.REMAINDER, default=[], help="give every later word to the program")


def _prompt_entries(source: str) -> list[str]:
    """What would be typed at each `>>>`, after blank lines that keep its line numbers."""
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(source).body
    ends: list[int] = []
    for statement in statements:
        if ends and statement.lineno <= ends[-1]:  # After a semicolon.
            ends.pop()
        ends.append(statement.end_lineno or statement.lineno)
    lines = source.split("\n")
    return ["\n" * start + "\n".join(lines[start:end]) + "\n" for start, end in zip([0, *ends], ends)]


def _copy_output(stream: TextIO) -> None:
    write = stream.write

    def write_and_note(text: str, /) -> int:
        count = write(text)
        _imugi_trace.note_output(text)
        return count

    setattr(stream, "write", write_and_note)


def _abandon_program() -> NoReturn:
    try:
        sys.stdout.flush()
    finally:
        posix._exit(0)


class _StepLimit(SystemExit):
    """Unwinds the program, so that its `finally` blocks run and its files are closed."""

    was_swallowed = True

    def __del__(self) -> None:
        if self.was_swallowed:  # By a bare `except`, probably in the endless loop that reached the limit.
            _abandon_program()


class _Tracing:
    def __init__(self, program: Program, page: str, *, as_prompt: bool, step_limit: int) -> None:
        self._program = program
        self._page = page
        self._path = os.path.abspath(page)  # The program may change folder.
        self._filename = program.code.co_filename
        self._step_limit = step_limit
        self._process = os.getpid()
        self._messages = sys.stderr
        self._is_recording = False
        self._lost_trace_function = False
        self._errors = 0
        self._entries = _prompt_entries(program.source) if as_prompt else None
        if as_prompt:  # The whole file's code would hold references that a prompt has not.
            program.code = compile("", self._filename, "exec")

    def run(self) -> int:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            _copy_output(stream)
        setattr(os, "_exit", self._exit_at_once)
        _tracemalloc.stop()  # The heap has room for one observer.
        _imugi_trace.start(self._filename, vars(self._program.module), self._step_limit, marshal.dumps, self._cut_short)
        self._is_recording = True
        outcome = self._program.run(self._execute if self._entries is None else self._enter_each)
        if self._errors and outcome.ending == "finished":
            outcome = Outcome("raised", 1, f"finished, after {self._errors} of its statements had raised")
        was_cut_short = not self._is_recording
        self._finish(f"The program {outcome.description}.", is_clean=outcome.status == 0)
        if was_cut_short and _thread._count():  # Its threads may be waiting for a word that will not come.
            _abandon_program()
        return outcome.status

    def _execute(self, code: CodeType, namespace: dict[str, Any]) -> None:
        sys.settrace(_imugi_trace.hear)
        try:
            exec(code, namespace)
        except _StepLimit as limit:
            limit.was_swallowed = False
            raise
        finally:
            self._lost_trace_function |= sys.gettrace() is not _imugi_trace.hear
            sys.settrace(None)

    def _enter_each(self, _: CodeType, namespace: dict[str, Any]) -> None:
        compile_entry = codeop.Compile()  # It remembers `from __future__`.
        compile_entry.flags = 0
        for entry in self._entries or ():
            try:
                self._execute(compile_entry(entry, self._filename, "single"), namespace)
            except Exception as error:
                self._errors += 1
                place = error.__traceback__
                while place and place.tb_frame.f_globals is not namespace:
                    place = place.tb_next
                sys.excepthook(type(error), error.with_traceback(place), place)
                del place

    def _cut_short(self) -> None:
        if self._finish(f"The trace stops here, at its limit of {self._step_limit:,} steps. Raise that with "
                        "--max-steps.", is_clean=False, has_ended=False):
            raise _StepLimit

    def _exit_at_once(self, status: int) -> NoReturn:
        self._finish(f"The program exited with status {status & 0xFF}.", is_clean=status == 0)
        posix._exit(status)

    def _finish(self, ending: str, *, is_clean: bool, has_ended: bool = True) -> bool:
        """Write the page, unless that is done or this is a forked child."""
        if not self._is_recording:
            return False
        self._is_recording = False
        codes, pictures, steps, was_watching = _imugi_trace.stop(has_ended)
        if os.getpid() != self._process:
            return False
        if self._lost_trace_function or not was_watching:
            cause = "sys.settrace or the recursion limit" if was_watching else "tracemalloc"
            ending, is_clean = f"{ending} The trace stops early, where {cause} switched it off.", False
        sys.setrecursionlimit(sys.getrecursionlimit() + 100)  # The program may have used it up.
        text = make_page(os.path.basename(self._filename), self._program.source, codes, pictures, steps,
                         as_prompt=self._entries is not None, ending=ending, is_clean=is_clean)
        with open(self._path, "w", encoding="utf-8") as file:
            file.write(text)
        if self._messages and not self._messages.closed:
            print(f"imugi trace: wrote {self._page}. {ending}", file=self._messages, flush=True)
        return True


def run(arguments: argparse.Namespace) -> int:
    program = Program.from_file(arguments.program, arguments.args)
    if os.path.exists(arguments.page) and os.path.samefile(arguments.page, arguments.program):
        raise CommandError(f"the page would overwrite {arguments.program}")
    open(arguments.page, "a").close()  # Fails now rather than after the run.
    return _Tracing(program, arguments.page, as_prompt=arguments.prompt, step_limit=arguments.max_steps).run()
