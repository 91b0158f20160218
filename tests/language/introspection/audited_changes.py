import gc
import sys


class A:
    pass


class B:
    pass


def hook(event, arguments):
    if event == "object.__setattr__" or event.startswith("gc."):
        seen.append(arguments[1] if event == "object.__setattr__" else event)


seen = []
sys.addaudithook(hook)
A.__name__ = "Renamed"
A.ordinary = 1
A().__class__ = B
assert not any(type(holder) is list for holder in gc.get_referrers(hook))
assert seen == ["__name__", "__class__", "gc.get_referrers"], seen
# Not repeatable: an audit hook stays for good.
