"""Native functions and methods survive any arguments, among them objects that empty the containers being worked on.

Some calls also have an allocation refused, or their private containers spoilt through the gc module.
IMUGI_TEST_SEED and IMUGI_TEST_SCALE choose other and more calls.
"""
import gc
import itertools
import os
import random
import signal
import sys
import warnings

import hostile
from _imugi import refuse_allocations
from extremes import IS_SANITIZED, run_capped
from properties import SCALE, SEED

PROGRAMS = 1000


class TooSlow(BaseException):
    pass


def interrupt(*_):
    raise TooSlow


def run_programs(seed, log):
    generator = random.Random(seed)
    warnings.simplefilter("ignore")
    sys.unraisablehook = id
    signal.signal(signal.SIGVTALRM, interrupt)
    for program in itertools.islice(hostile.make_programs(generator), PROGRAMS):
        names, successes = dict(hostile.NAMES), generator.randrange(40)
        hostile.planted[:] = generator.choice([[]] * 6 + [[None], [1.5], [()], [(1,)], ["a"]])
        heading = f"# refusing after {successes}, planting {hostile.planted}"
        gc.freeze()
        for count, statement in enumerate(program, 1):
            os.pwrite(log, "\n".join([heading, *program[:count], "\0"]).encode(), 0)
            code = compile(statement, "<hostile>", "exec")
            try:
                try:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
                    hostile.meddle()
                    refuse_allocations(successes, count > 2 and successes < 12)
                    exec(code, names)
                finally:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                    refuse_allocations(0, 0)
            except SystemError as error:
                assert "bytecode" in str(error), error
            except BaseException:
                pass
        hostile.planted.clear()
        hostile.victims.clear()
        gc.unfreeze()


failures = 0
with open("last_program", "w+") as log:
    for batch in range((2 if IS_SANITIZED else 8) * SCALE):
        if status := run_capped(run_programs, (f"{SEED}.{batch}", log.fileno())):
            failures += 1
            log.seek(0)
            print(f"Status {status} after", log.read().partition("\0")[0], file=sys.stderr, flush=True)
assert failures == 0
