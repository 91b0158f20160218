# The marks agree with the interpreter. The collector runs at the same polls that hand over the GIL, so a collection
# that is always due shows where each poll is.
import dis
import gc
import io
import re
import sys

import imugi

stash = []


def marked_offsets(function):
    listing = io.StringIO()
    imugi.dis(function, file=listing)
    header, _, *rows = listing.getvalue().split("\n\n")[1].splitlines()
    offsets, last = set(), 0
    for row in rows:
        offset = row[:header.index("stack bytecode")].split()[-1:]
        last = int(offset[0]) if offset else last
        if re.match(r" *\*", row[header.index("GIL"):]):
            offsets.add(last)
    return offsets


def polled_offsets(function, *arguments):
    offsets = set()

    def note(phase, info):
        if (frame := sys._getframe(1)).f_code is function.__code__:
            offsets.add(frame.f_lasti)

    gc.callbacks.append(note)
    gc.set_threshold(1, 10 ** 9, 10 ** 9)
    function(*arguments)
    gc.set_threshold(700, 10, 10)
    gc.callbacks.clear()
    # Machine code may also collect after making a list, but it keeps the GIL there.
    return offsets - {each.offset for each in dis.get_instructions(function) if each.opname == "BUILD_LIST"}


def work(items):
    # Each display keeps new containers alive, which makes a collection due.
    for item in items:
        a = [[], [], []], items[-1], items[len(items) - 1], isinstance(item, int), type(item), stash.append(item)
        b = [[], [], []], abs(item)
        c = [[], [], []], items.count(item)
        while item > 0:
            item -= 1
            stash.append([[], [], []])
        stash.append([[], [], a, b, c])


def negative(items):
    return items[-1]


def counted(items):
    return items[len(items) - 1]


cold = marked_offsets(work)
work([2, 2])
polled = polled_offsets(work, [2, 2, 2])
assert len(polled - {0}) == 4 and polled - {0} == marked_offsets(work) - {0}, (polled, marked_offsets(work))
assert marked_offsets(work) < cold

assert marked_offsets(negative) == {0} and len(marked_offsets(counted)) == 2
negative([1]), counted([1])
assert marked_offsets(negative) == marked_offsets(counted) == {0}

# A subscript that is known to call Python code is marked.
negative(type("Sequence", (), {"__getitem__": lambda self, index: 0})())
assert len(marked_offsets(negative)) == 2
