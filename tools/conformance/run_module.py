"""Run one module of CPython's regression suite on the interpreter under test.

Usage: INTERP run_module.py [--cpython-only] MODULE RESULTS_FILE [LEAVE_OUT_FILE]

MODULE is a name inside the `test` package: test_int, test_asyncio.test_locks.
Appends one flushed line per test to RESULTS_FILE: `pass|fail|skip<TAB>test id`.
LEAVE_OUT_FILE holds the ids of tests not to run, one a line.
Tracebacks go to stderr. Exits 1 if any test failed. Tests write into the
current folder, so run this in an empty one (run_lists.py does).
"""

import sys

# Tests that need one of these are recorded as skipped. A None entry makes the
# import fail; it has to be in place before test.support is imported.
BLOCKED_MODULES = ("_testcapi", "_testinternalcapi", "_testbuffer",
                   "_xxsubinterpreters", "ctypes")
sys.modules.update(dict.fromkeys(BLOCKED_MODULES))  # type: ignore[arg-type]

import unittest  # noqa: E402
from types import ModuleType  # noqa: E402
from typing import Any, TextIO  # noqa: E402

support: Any = __import__("test.support").support

# Never run, and not recorded (fnmatch patterns).
EXCLUDED_TESTS = (
    "test.test_builtin.PtyTests.*",                 # opens a terminal
    "test.test_fileio.*.testAbles",                 # opens /dev/tty
    "test.test_pathlib.*.test_is_socket_true",      # binds a socket
    "test.test_stat.*.test_socket",                 # binds a socket
    "test.test_shutil.*.test_chown",                # changes file owners
    "test.test_re.*.test_regression_gh94675",       # may signal a child
    "test.test_io.*SignalsTest.*",                  # sleeps on SIGALRM
    # These get round BLOCKED_MODULES, by file name or in a child process.
    "test.test_importlib.extension.*",
    "test.test_exceptions.*.test_memory_error_in_PyErr_PrintEx",
    "test.test_exceptions.*.test_recursion_normalizing_*",
    "test.test_gc.*.test_garbage_at_shutdown",
    "test.test_threading.*.test_daemon_threads_fatal_error",
)


def needs_blocked_module(error: BaseException) -> bool:
    if isinstance(error, TypeError):  # How test_gc and test_finalization say it.
        return str(error).startswith("requires _testcapi")
    return isinstance(error, ImportError) and error.name in BLOCKED_MODULES


class LineResult(unittest.TestResult):
    """Writes one line per test as soon as the test ends."""

    def __init__(self, out: TextIO) -> None:
        super().__init__()
        self.out = out
        self.running = False
        self.status: str | None = None
        self.seen: dict[str, int] = {}
        self.any_failed = False

    def write(self, status: str, test_id: str) -> None:
        count = self.seen[test_id] = self.seen.get(test_id, 0) + 1
        if count > 1:  # A few modules run different tests under one id.
            test_id += f"#{count}"
        self.any_failed |= status == "fail"
        self.out.write(f"{status}\t{test_id}\n")
        self.out.flush()

    def report(self, status: str, test: unittest.TestCase) -> None:
        if not self.running:  # From setUpClass, tearDownModule and the like.
            self.write(status, test.id())
        elif self.status != "fail":  # One failed subtest fails the test.
            self.status = status

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.running, self.status = True, None

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        self.running = False
        self.write(self.status or "fail", test.id())

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.report("pass", test)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.report("skip", test)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.report("skip", test)  # Any broken interpreter would "pass" these.

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.report("fail", test)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if needs_blocked_module(err[1]):
            self.report("skip", test)
            return
        self.report("fail", test)
        traceback = self._exc_info_to_string(err, test)  # type: ignore[attr-defined]
        print(f"FAIL: {test.id()}\n{traceback}", file=sys.__stderr__, flush=True)

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.addError(subtest, err)


def configure_support(result: LineResult, implementation: str) -> None:
    """Turn resources off, and route test.support's own runners to `result`."""

    # What @cpython_only, @impl_detail and @refcount_test consult. The original
    # looks at sys.implementation.name, which other code needs left as it is.
    def check_impl_detail(**guards: bool) -> bool:
        guards, default = support._parse_guards(guards)
        return bool(guards.get(implementation, default))

    def run_doctest(module: ModuleType, verbosity: int | None = None, optionflags: int = 0) -> None:
        import doctest
        support.run_unittest(doctest.DocTestSuite(module, optionflags=optionflags))

    support.use_resources = []  # No network, GUI, audio, huge files, ...
    support.verbose = 0
    support.check_impl_detail = check_impl_detail
    # The original needs _testinternalcapi, and without it skips the whole of
    # test_compile, test_code, test_dis, test_marshal and test_traceback.
    support.has_no_debug_ranges = lambda: False
    support.run_doctest = run_doctest
    support._run_suite = lambda suite: suite.run(result)
    support.set_match_tests(ignore_patterns=EXCLUDED_TESTS)


def leave_out(path: str) -> None:
    with open(path, encoding="utf-8") as lines:
        unwanted = set(lines.read().splitlines())
    is_wanted = support.match_test
    support.match_test = lambda test: test.id() not in unwanted and is_wanted(test)


def run_module(name: str, result: LineResult) -> None:
    try:
        __import__(name)
        module = sys.modules[name]
        if hasattr(module, "test_main"):  # As regrtest does: it has set-up code.
            module.test_main()
        else:
            support.run_unittest(unittest.TestLoader().loadTestsFromModule(module))
    except unittest.SkipTest:
        result.write("skip", name)
    except Exception:
        result.write("fail", name)
        raise


def main(args: list[str]) -> int:
    names = [arg for arg in args if arg != "--cpython-only"]
    if len(names) not in (2, 3):
        sys.exit(__doc__)
    module, results_path = names[:2]
    with open(results_path, "a", encoding="utf-8", errors="backslashreplace") as out:
        result = LineResult(out)
        configure_support(result, "cpython" if "--cpython-only" in args else "other")
        if len(names) == 3:
            leave_out(names[2])
        run_module("test." + module, result)
    return 1 if result.any_failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
