"""`audit`: run a program, and report each `is` whose answer was an accident."""

import argparse
import atexit
import gc
import itertools
import json
import linecache
import os
import sys
from types import CodeType, FunctionType
from typing import NamedTuple, TextIO

import _imugi

from ._constants import Compilations, Source, decode
from ._identity import Explainer, Operand
from ._program import CommandError, Outcome, Program, add_program_arguments
from ._table import clip, printable
from ._values import brief, counted, wrap

_OWN_FOLDER = os.path.dirname(__file__) + os.sep
_LIBRARY = os.path.dirname(os.__file__) + os.sep
_PYTEST_PACKAGES = ("pytest", "_pytest", "pluggy", "attr", "iniconfig", "packaging")


class Finding(NamedTuple):
    """One `is` in the source. These are also the keys of the JSON report."""

    file: str
    line: int
    column: int
    source: str
    values: tuple[str, str]
    count: int  # type: ignore[assignment]  # It hides tuple.count.
    same: int  # How often the equal values were one object,
    different: int  # and how often two.
    reason: str
    explanation: str
    fix: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="report as JSON")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the report here, and not to standard output")
    parser.add_argument("--stdlib", action="store_true", help="report on the standard library and pytest too")
    parser.add_argument("--exclude", action="append", default=[], metavar="PATH",
                        help="be quiet about this file or folder; may be repeated")
    add_program_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    folder, process = os.getcwd(), os.getpid()
    excluded = [os.path.realpath(path) for path in arguments.exclude]
    _imugi.start_audit()
    if arguments.stdlib:
        _renew_loaded_code()
    program = Program.from_arguments(arguments)
    with _open_report(arguments, program) as report:
        outcome = program.run()
        _let_program_end()
        sites = _imugi.stop_audit()
        if os.getpid() != process:  # A child that the program forked.
            return outcome.status
        excluded += [] if arguments.stdlib else _test_runner_folders()
        compilations = Compilations()
        findings = sorted(_finding(site, compilations, folder) for site in sites
                          if _is_wanted(site[0].co_filename, arguments.stdlib, excluded))
        report.write(_as_json(findings, outcome) if arguments.json else _as_text(findings, outcome))
    return 1 if findings else outcome.status


def _open_report(arguments: argparse.Namespace, program: Program) -> TextIO:
    """Opened first, and apart from sys.stdout, since the program may change its folder or its streams."""
    if path := arguments.output:
        if os.path.exists(path) and os.path.exists(program.code.co_filename) and \
                os.path.samefile(path, program.code.co_filename):
            raise CommandError(f"the report would overwrite the program {path}")
        return open(path, "w", encoding="utf-8", errors="backslashreplace")
    report = open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    if arguments.json:
        sys.stdout.flush()
        os.dup2(2, 1)  # What the program prints would spoil the JSON.
    return report


def _renew_loaded_code() -> None:
    """Functions that have already run are not watched. A copy of their code is lowered afresh."""
    def renewed(code: CodeType) -> CodeType:
        return code.replace(co_consts=tuple(renewed(c) if type(c) is CodeType else c for c in code.co_consts))

    for candidate in gc.get_objects():
        if type(candidate) is FunctionType:
            candidate.__code__ = renewed(candidate.__code__)


def _let_program_end() -> None:
    """Do what the runtime does before it exits, so that the report covers it and comes last."""
    try:
        if threading := sys.modules.get("threading"):
            threading._shutdown()
        atexit._run_exitfuncs()
    except KeyboardInterrupt:
        print("KeyboardInterrupt while waiting for the program to end", file=sys.stderr)
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        try:
            stream.flush()
        except Exception:  # The program has closed or replaced it.
            pass


def _test_runner_folders() -> list[str]:
    """pytest and what it is built on count as library, or no suite could come out clean."""
    if not (runner := getattr(sys.modules.get("_pytest"), "__file__", None)):
        return []
    site = os.path.dirname(os.path.dirname(runner))
    return [os.path.realpath(os.path.join(site, package)) for package in _PYTEST_PACKAGES]


def _is_wanted(filename: str, wants_library: bool, excluded: list[str]) -> bool:
    if filename.startswith(_OWN_FOLDER):
        return False
    is_library = filename.startswith(_LIBRARY) and not filename.startswith(_LIBRARY + "site-packages" + os.sep)
    if (is_library or filename.startswith("<frozen ")) and not wants_library:
        return False
    path = os.path.realpath(filename)
    return not any(os.path.commonpath([path, other]) == other for other in excluded)


def _finding(site: "_imugi.AuditSite", compilations: Compilations, folder: str) -> Finding:
    code, unit, is_negated, same, different = site
    position = next(itertools.islice(code.co_positions(), unit, None), (0, 0, 0, 0))
    line, end_line, offset, end_offset = (number or 0 for number in position)
    source = Source(decode("".join(linecache.getlines(code.co_filename))))
    column = source.column(line, offset) if source.line(line) else offset + 1

    example = different or same  # A failure says more than a success.
    assert example
    _, left, left_origin, right, right_origin = example
    first, second = Operand(left, *left_origin), Operand(right, *right_origin)
    explainer = Explainer(compilations, code.co_filename)
    why = explainer.equal_objects(first, second) if different else explainer.one_object(first)

    counts = same[0] if same else 0, different[0] if different else 0
    return Finding(code.co_filename.removeprefix(folder + os.sep), line, column,
                   source.between(line, offset, end_line, end_offset), (brief(left), brief(right)),
                   sum(counts), *counts, why.reason, why.explanation,
                   "use != instead of `is not`" if is_negated else "use == instead of `is`")


def _as_json(findings: list[Finding], outcome: Outcome) -> str:
    return json.dumps({"findings": [finding._asdict() for finding in findings], "program": outcome._asdict()},
                      indent=2) + "\n"


def _as_text(findings: list[Finding], outcome: Outcome) -> str:
    lines = []
    for finding in findings:
        verdict = "failed" if not finding.same else "worked" if not finding.different else "worked and failed"
        lines.append(printable(f"{finding.file}:{finding.line}:{finding.column}: an identity test on equal values "
                               f"{verdict} by accident"))
        details = {
            "source": clip(printable(finding.source), 100),
            "values": " and ".join(finding.values),
            "count": f"{finding.count:,} ({finding.same:,} with one object, {finding.different:,} with two)",
            "reason": f"{finding.reason}. {finding.explanation}",
            "fix": finding.fix,
        }
        lines += [f"  {label + ':':8}" + ("\n" + " " * 10).join(wrap(text, 90) if label == "reason" else [text])
                  for label, text in details.items() if text]
        lines.append("")
    summary = counted(len(findings), "finding") if findings else "No findings"
    return "\n".join([*lines, f"{summary}. The program {printable(outcome.description)}.\n"])
