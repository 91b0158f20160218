"""`-m imugi dis`: every code object of a file, on both machines."""

import argparse
import sys

from ._disassembly import render, render_compiled
from ._program import Program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a Python source file")
    parser.add_argument("--run", action="store_true", help="run the file first, to show what its code specialises to")
    parser.add_argument("--plain", action="store_true", help="show the register code that runs under a trace function")
    parser.add_argument("--jit", choices=("ir", "machine"), help="run the file first, and show what the JIT makes")


def run(arguments: argparse.Namespace) -> int:
    program = Program.from_file(arguments.file, [])
    output = sys.stdout  # The program may replace it.
    status = program.run().status if arguments.run or arguments.jit else 0
    if arguments.jit:
        output.write(render_compiled(program.code, arguments.jit))
    else:
        output.write(render(program.code, program.source.split("\n"), plain=arguments.plain))
    return status
