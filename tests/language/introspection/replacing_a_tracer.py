"""The __del__ of a trace or profile function cannot overrule the one that replaces it."""
import sys


def successor(*arguments):
    pass


for install, installed in (sys.settrace, sys.gettrace), (sys.setprofile, sys.getprofile):
    class Stubborn:
        def __call__(self, *arguments):
            pass

        def __del__(self):
            try:
                install(print)
            except RuntimeError:
                refusals.append(installed())

    refusals = []
    install(Stubborn())
    install(successor)
    assert installed() is successor and refusals == [None]
    install(None)
