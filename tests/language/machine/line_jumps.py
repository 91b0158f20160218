# Setting f_lineno from a trace function.
import sys


def jump(function, source, target):
    log = []

    def tracer(frame, event, argument):
        first = frame.f_code.co_firstlineno
        if event == "line" and frame.f_lineno == first + source and "jump" not in log:
            log.append("jump")
            try:
                frame.f_lineno = first + target
            except ValueError as error:
                log.append(str(error).replace(str(first + target), "N"))
        return tracer

    sys.settrace(tracer)
    function(log)
    sys.settrace(None)
    print(log)


def blocks(log):
    log.append(1)
    for item in "ab":
        log.append(item)
    try:
        raise KeyError
    except KeyError:
        log.append(7)
    log.append(sys.exc_info()[0])


for places in (1, 8), (8, 1), (3, 8), (1, 3), (1, 7), (7, 8), (1, 99), (1, -5):
    jump(blocks, *places)


def deep_stack(log):
    max(max(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
        1)
    pair = [log,
            log]
    log.append(pair[0] is log)


jump(deep_stack, 2, 4)
