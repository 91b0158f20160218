"""Run a user's program as `__main__`, the way `imugi PROGRAM` and `imugi -m MODULE` do.

Loading and running are separate. A program that cannot be loaded raises `CommandError` before anything has run. One
that has started always gives an `Outcome`, however it ends, so the caller can still write its report.
"""

import argparse
import builtins
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable
from importlib.abc import InspectLoader
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, Literal, NamedTuple, cast


class CommandError(Exception):
    """A command cannot do its work. The text is for the user."""


class Outcome(NamedTuple):
    """How a program ended. It holds none of the program's objects."""

    ending: Literal["finished", "exited", "raised"]
    status: int  # What the process would have exited with.
    description: str  # Completes "The program ...".


def describe_syntax_error(error: SyntaxError, path: str) -> str:
    return f"{path}:{max(error.lineno or 1, 1)}:{max(error.offset or 1, 1)}: {type(error).__name__}: {error.msg}"


def compile_file(path: str) -> tuple[str, CodeType]:
    """The text of a source file, decoded and with plain newlines, and its code."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        code = compile(data, os.path.abspath(path), "exec", dont_inherit=True)
        return importlib.util.decode_source(data), code
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}") from None
    except SyntaxError as error:
        raise CommandError(describe_syntax_error(error, path)) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise CommandError(f"cannot compile {path}: {str(error) or 'it is nested too deeply'}") from None


def add_program_arguments(parser: argparse.ArgumentParser) -> None:
    """Accept `[-m] PROGRAM [ARGS]`. Every word after PROGRAM is the program's own."""
    parser.add_argument("-m", dest="is_module", action="store_true", help="PROGRAM is the name of a module")
    parser.add_argument("program", nargs=argparse.PARSER, metavar="PROGRAM", help="the program and its arguments")


class Program:
    """A compiled program and the fresh `__main__` module that it will run in."""

    def __init__(self, code: CodeType, source: str, argv: list[str], folder: str | None) -> None:
        self.code = code
        self.source = source
        self.module = ModuleType("__main__")
        vars(self.module).update(__builtins__=builtins, __annotations__={}, __file__=code.co_filename, __cached__=None)
        self._argv = argv
        self._folder = folder

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> "Program":
        """Load what `add_program_arguments` parsed."""
        words = arguments.program
        target, *rest = words[1:] if words[0] == "--" else words
        return cls.from_module(target, rest) if arguments.is_module else cls.from_file(target, rest)

    @classmethod
    def from_file(cls, path: str, arguments: list[str]) -> "Program":
        source, code = compile_file(path)
        program = cls(code, source, [path, *arguments], os.path.dirname(os.path.realpath(path)))
        program.module.__loader__ = SourceFileLoader("__main__", code.co_filename)
        return program

    @classmethod
    def from_module(cls, name: str, arguments: list[str]) -> "Program":
        """Find a module, or a package's `__main__`. As with `-m`, this imports the packages above it."""
        try:
            spec = importlib.util.find_spec(name)
            if spec and spec.submodule_search_locations is not None:
                name += ".__main__"
                spec = importlib.util.find_spec(name)
            if spec is None:
                raise ImportError("there is no such module")
            loader = cast(InspectLoader, spec.loader)
            code, source = loader.get_code(name), loader.get_source(name)
            if code is None:
                raise ImportError("it has no Python code")
        except SyntaxError as error:
            raise CommandError(describe_syntax_error(error, error.filename or name)) from None
        except (Exception, SystemExit) as error:
            raise CommandError(f"cannot run {name}: {error}") from None
        program = cls(code, source or "", [code.co_filename, *arguments], None)
        vars(program.module).update(__spec__=spec, __loader__=loader, __package__=spec.parent, __cached__=spec.cached)
        return program

    def run(self, execute: Callable[[CodeType, dict[str, Any]], object] = exec) -> Outcome:
        """Call `execute(code, globals)`, and print an uncaught exception or an exit message as the runtime does.

        The program stays `__main__` afterwards, since its threads and exit handlers may still need that.
        """
        self._displaced = sys.modules["__main__"]
        sys.modules["__main__"] = self.module
        sys.argv = self._argv
        if self._folder is not None and not sys.flags.safe_path:
            sys.path[0] = self._folder
        try:
            execute(self.code, vars(self.module))
        except SystemExit as request:
            return _exited(request.code)
        except BaseException as error:
            return self._raised(error)
        return Outcome("finished", 0, "finished")

    def _raised(self, error: BaseException) -> Outcome:
        entry = error.__traceback__
        while entry and entry.tb_frame.f_globals is not vars(self.module):
            entry = entry.tb_next
        try:
            sys.excepthook(type(error), error.with_traceback(entry), entry)
        except BaseException:  # The program's own hook is broken.
            sys.__excepthook__(type(error), error, entry)
        lines = traceback.format_exception_only(type(error), error)
        summary = lines[-1 if isinstance(error, SyntaxError) else 0].splitlines()[0]
        return Outcome("raised", 130 if isinstance(error, KeyboardInterrupt) else 1, f"raised {summary}")


def _exited(code: object) -> Outcome:
    if code is not None and not isinstance(code, int):
        print(code, file=sys.stderr)
        code = 1
    status = (code or 0) & 0xFF
    return Outcome("exited", status, f"exited with status {status}")
