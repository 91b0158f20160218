"""The commands of `imugi -m imugi`."""

import argparse
import importlib
import sys
from typing import Protocol, cast

from ._program import CommandError

# Each row is a command's name, its module and its summary. Only the module of the chosen command is imported.
COMMANDS: list[tuple[str, str, str]] = [
    ("dis", "_dis_command", "Show a file's source, stack bytecode and register code side by side."),
    ("trace", "_trace_command", "Run a program, and write a page that steps through its names and objects."),
    ("audit", "_audit", "Run a program, and report each `is` that worked or failed by accident."),
    ("check", "_check", "Find `is` against a literal, and x[len(x) - k], without running anything."),
]


class Command(Protocol):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> int:
        """Return the exit status. A `CommandError` or an `OSError` becomes a message and status 2."""


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="imugi -m imugi", description="Explain what a program's objects really do.")
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module, summary in COMMANDS:
        choice = choices.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:
            command = cast(Command, importlib.import_module(f"imugi.{module}"))
            command.add_arguments(choice)
    arguments = parser.parse_args(words)
    try:
        return command.run(arguments)
    except CommandError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"imugi {words[0]}: {problem}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
