# Debuggers step out of a delegate by the StopIteration that a trace function sees.
import sys
import warnings


def inner(result):
    yield
    return result


def outer():
    yield from inner(None)
    yield from inner(1)
    for _ in inner(2):
        pass


async def answer():
    pass


async def ask():
    await answer()


def trace(frame, event, argument):
    if event == "exception":
        print(frame.f_code.co_name, frame.f_lineno, repr(argument[1]))
    return trace


sys.settrace(trace)
list(outer())
list(ask().__await__())
sys.settrace(None)


class Delegate:
    def __iter__(self):
        return self

    def __next__(self):
        return 1

    def throw(self, error):
        raise error

    def __del__(self):
        print("the delegate dies")


def catching():
    try:
        yield from Delegate()
    except GeneratorExit:
        print("then the handler runs")
        yield


generator = catching()
next(generator)
generator.throw(GeneratorExit)

# A broken describer does not lose the warning.
warnings._warn_unawaited_coroutine = lambda coroutine: 1 / 0
sys.unraisablehook = lambda report: print(report.exc_type)
with warnings.catch_warnings(record=True) as caught:
    answer()
print([str(warning.message) for warning in caught])
