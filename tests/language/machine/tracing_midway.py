# A trace function that is set in the middle of an expression or a loop finds the frame intact, and may change it.
import sys

events = []


def tracer(frame, event, argument):
    events.append((event, frame.f_lineno - frame.f_code.co_firstlineno))
    if frame.f_locals.get("step") == 2:
        frame.f_locals["step"] = 20
    return tracer


def start():
    sys._getframe(1).f_trace = tracer
    sys.settrace(tracer)
    return 100


def pending(a):
    total = a + (5, a, start())[2]
    for step in range(3):
        total += step
    return total


def suspended(a):
    for step in (1, 2):
        a = a + (yield step)
    yield a


print(pending(1))
sys.settrace(None)
print(events)

events.clear()
generator = suspended(7)
next(generator)
sys.settrace(tracer)
results = generator.send(1), generator.send(2)
sys.settrace(None)
print(results, events)
