"""A __repr__ that runs for an error message may free a class that the same message names."""
import gc

Plain = type("Plain", (), {})
made = type("Passing", (), {})()


class Meddling(type):
    def __repr__(cls):
        made.__class__ = Plain
        gc.collect()
        return "Odd"


class Odd(Exception, metaclass=Meddling):
    def __new__(cls):
        return made


try:
    raise Odd
except TypeError as error:
    message = str(error)
assert message.endswith("BaseException, not <class '__main__.Passing'>"), message
