"""The gc module never shows a tuple that native code is still filling."""
import gc
import itertools


def prying():
    for number in range(2):
        for each in gc.get_objects():
            if type(each) is tuple:
                list(each)
        yield number


assert list(zip(prying(), prying())) == list(itertools.zip_longest(prying(), prying())) == [(0, 0), (1, 1)]
