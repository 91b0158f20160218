class Unbindable:
    @property
    def __eq__(self):
        raise AttributeError("no comparison")


print(Unbindable() == Unbindable())


class Redirecting(type):
    def mro(cls):
        if cls.__bases__ == (Refused,):
            cls.__bases__ = (Chosen,)
            raise LookupError
        return super().mro()


Refused = Chosen = None
First, Refused, Chosen = (Redirecting(name, (), {}) for name in ("First", "Refused", "Chosen"))
Child = Redirecting("Child", (First,), {})
try:
    Child.__bases__ = (Refused,)
except LookupError:
    print(Child.__mro__, Chosen.__subclasses__())
