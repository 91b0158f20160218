"""For tests that are a list of small steps, whose results or errors are compared with CPython's."""

import sys


def transcribe(lines):
    """Runs each line in the caller's module, and prints the value of an expression or any exception."""
    namespace = sys._getframe(1).f_globals
    for line in filter(None, lines.splitlines()):
        try:
            code, has_value = compile(line, "<line>", "eval"), True
        except SyntaxError:
            code, has_value = compile(line, "<line>", "exec"), False
        try:
            value = eval(code, namespace)
        except Exception as error:
            print(line, "raises", f"{type(error).__name__}: {error}")
        else:
            if has_value:
                print(line, "gives", ascii(value))
