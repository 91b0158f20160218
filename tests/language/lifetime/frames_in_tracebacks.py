import gc

gc.disable()


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print(self.name, "dies")


def failing():
    yield 1 / 0


def resumer():
    kept = Noisy("the resumer's variable")  # noqa: F841
    try:
        next(failing())
    except ZeroDivisionError as error:
        return error.__traceback__.tb_next


inner = resumer()
print(inner.tb_frame.f_back)


def snapshot():
    value = Noisy("the value in f_locals")
    locals()
    value = Noisy("the variable")
    raise ValueError


try:
    snapshot()
except ValueError:
    pass
