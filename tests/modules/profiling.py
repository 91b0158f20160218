import cProfile
import itertools
import pstats


def countdown(steps):
    if len(steps) > 0:
        steps.pop()
        countdown(steps)


profile = cProfile.Profile(itertools.count().__next__, 1.0)
profile.runcall(countdown, [1, 2, 3])
for (_, _, name), (*figures, callers) in sorted(pstats.Stats(profile).stats.items()):
    print(name, figures, list(callers.values()))
