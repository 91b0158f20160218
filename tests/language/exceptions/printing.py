import io
import os
import re
import sys


def show(function):
    sys.stderr = io.StringIO()
    try:
        function()
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    print(re.sub("0x[0-9a-f]+", "0x", sys.stderr.getvalue().replace(os.path.dirname(__file__) + "/", "")))
    sys.stderr = sys.__stderr__


def chained():
    try:
        total = {"a": 1}["b"] + 2
    except KeyError as error:
        try:
            raise ValueError("second") from error
        finally:
            total = 1 + None


def recursing(depth=10):
    return recursing(depth - 1) if depth else 1 // depth


def grouped():
    noted = ValueError(1)
    noted.add_note("first\nsecond")
    raise ExceptionGroup("outer", [noted, ExceptionGroup("inner", [TypeError(2)])])


class Failing:
    def __del__(self):
        raise KeyError("in __del__")


show(chained)
show(recursing)
show(grouped)
show(lambda: recursng())
show(lambda: [].apend)
show(lambda: compile("  f(a b)".strip(), "<text>", "exec"))
show(lambda: Failing() and None)
