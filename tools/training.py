"""What the instrumented build runs, to show the compiler which paths of the runtime are common.

It puts the standard library to work on its own source, then runs the tests of the language and the built-in types.
It shares nothing with bench/, so the benchmarks measure code that the profile has not seen.
"""

import ast
import base64
import collections
import colorsys
import compileall
import configparser
import contextlib
import csv
import datetime
import decimal
import difflib
import dis
import email
import email.policy
import heapq
import html.parser
import inspect
import io
import ipaddress
import json
import os
import pathlib
import pickle
import plistlib
import pydoc
import random
import re
import shlex
import statistics
import subprocess
import sys
import tarfile
import tempfile
import tokenize
import tomllib
import urllib.parse
import xml.dom.minidom
from typing import Any

LIBRARY = pathlib.Path(os.__file__).parent
TESTS = pathlib.Path(__file__).resolve().parent.parent / "tests"
MODULES = (difflib, configparser, tarfile, inspect, statistics)


def work_on_source() -> list[dict[str, Any]]:
    """Returns a record for each function, as data for the rest."""
    records = []
    for module in MODULES:
        source = inspect.getsource(module)
        tree = ast.parse(source)
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
        collections.Counter(token.string for token in tokens).most_common()
        rewritten = ast.unparse(tree).splitlines()
        list(difflib.unified_diff(source.splitlines(), rewritten))
        difflib.get_close_matches("parameters", {token.string for token in tokens[:4000]})
        dis.dis(compile(tree, "training", "exec"), file=io.StringIO())
        html.parser.HTMLParser().feed(pydoc.HTMLDoc().docmodule(module))
        for pattern in (r"\bself\.(\w+)", r"(?m)^\s*(?:def|class) (\w+)", r"#.*|'[^']*'", r"(?i)error\b"):
            re.sub(pattern, lambda match: match.group().upper(), source)
            re.findall(pattern, source)
        records += [{"name": node.name, "line": node.lineno, "share": len(node.body) / len(tree.body),
                     "arguments": [argument.arg for argument in node.args.args], "about": ast.get_docstring(node) or ""}
                    for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return records


def work_on_formats(records: list[dict[str, Any]]) -> None:
    for _ in range(20):
        json.loads(json.dumps(records))
        pickle.loads(pickle.dumps(records))
        table = io.StringIO()
        csv.writer(table).writerows(record.values() for record in records)
        sorted(csv.reader(io.StringIO(table.getvalue())))
    json.dumps(records, indent=1)
    plistlib.loads(plistlib.dumps(records, fmt=plistlib.FMT_BINARY))
    xml.dom.minidom.parseString(plistlib.dumps(records)).toprettyxml()
    settings = "".join(f"[f{n}]\nname = '{record['name']}'\nshare = {record['share']:.4f}\n"
                       for n, record in enumerate(records * 4))
    tomllib.loads(settings)
    configparser.ConfigParser().read_string(settings)
    for record in records:
        shlex.split(shlex.join(record["about"].split()))
        urllib.parse.parse_qs(urllib.parse.urlencode(record, doseq=True))
        base64.b85decode(base64.b85encode(record["about"].encode()))
        message = "To: %s@example.org\nSubject: line %d\n\n%s" % (record["name"], record["line"], record["about"])
        email.message_from_string(message, policy=email.policy.default).items()


def work_on_numbers() -> None:
    generator = random.Random(1)
    samples = [generator.gammavariate(2.5, 1.5) + generator.gauss(0, 1) for _ in range(40_000)]
    statistics.stdev(samples)
    statistics.correlation(samples, sorted(samples))
    for sample in samples:
        colorsys.hls_to_rgb(*colorsys.rgb_to_hls(generator.random(), generator.random(), sample % 1))
        statistics.NormalDist(sample).inv_cdf(0.3)
    numbers = [generator.randrange(1 << generator.randint(4, 32)) for _ in range(40_000)]
    generator.shuffle(numbers)
    list(heapq.merge(sorted(numbers), heapq.nsmallest(5000, set(numbers))))
    list(ipaddress.collapse_addresses(map(ipaddress.IPv4Network, numbers[:5000])))
    sorted(str(datetime.datetime.min + datetime.timedelta(seconds=number)) for number in numbers)
    sum(round(decimal.Decimal(str(number)) * 3 / 7, 3) for number in numbers[:5000])


def run_tests() -> None:
    environment = os.environ | {"PYTHONPATH": str(TESTS / "support")}
    for script in sorted([*TESTS.glob("language/*/*.py"), *TESTS.glob("types/**/*.py")]):
        with tempfile.TemporaryDirectory() as folder, contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run([sys.executable, script], cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                           capture_output=True, timeout=10)


if __name__ == "__main__":
    compileall.compile_dir(LIBRARY, maxlevels=0, quiet=1)
    work_on_formats(work_on_source())
    work_on_numbers()
    run_tests()
