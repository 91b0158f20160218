# Each built-in exception has its own __init__, which hides that of a later base.
calls = []


class LibraryError(Exception):
    def __new__(cls, *args):
        calls.append("new")
        return super().__new__(cls, *args)

    def __init__(self, *args):
        calls.append("init")

    def __str__(self):
        return "library"


for builtin, expected_calls, text in [
    (ValueError, [], "library"),
    (IndexError, [], "library"),
    (KeyError, [], "1"),
    (AttributeError, ["new"], "1"),
    (UnboundLocalError, ["new"], "1"),
    (StopIteration, ["new"], "library"),
    (ModuleNotFoundError, ["new"], "1"),
    (TabError, ["new"], "1"),
    (FileNotFoundError, [], "1"),
]:
    calls.clear()
    error = type("Both", (builtin, LibraryError), {})(1)
    assert (calls, str(error), error.args) == (expected_calls, text, (1,)), (builtin, calls, str(error))


def made_with(other, *args):
    return type("Both", (ValueError, other), {})(*args)


assert made_with(SyntaxError, "message", "not a location").msg is None
assert made_with(StopIteration, 1).value is None
assert made_with(OSError, 2, "text").errno is None

# Exception.__new__ can make any exception whose fields need no setting up.
for builtin in StopIteration, SystemExit, NameError, AttributeError, ImportError, SyntaxError, UnicodeDecodeError:
    error = BaseException.__new__(type("Derived", (builtin,), {}), 1)
    assert (repr(error), error.args) == ("Derived(1)", (1,))
assert Exception.__new__(StopIteration, 1).value is None
for builtin in OSError, ExceptionGroup:
    try:
        Exception.__new__(builtin)
    except TypeError as error:
        assert "is not safe" in str(error)
    else:
        raise AssertionError(builtin)
