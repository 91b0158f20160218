def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


class Base:
    __slots__ = ("slot",)

    @classmethod
    def make(cls):
        return cls.__name__

    @property
    def size(self):
        "How big."
        return 1


class Derived(Base):
    @classmethod
    def make(cls):
        return "via " + super().make()

    @staticmethod
    def plain(x=3):
        return x

    def grow(self):
        return [super().size, lambda: self][0] + 1


item = Derived()
show(lambda: (item.make(), item.plain(), item.grow(), Base.size.__doc__, item.grow == item.grow))
show(lambda: setattr(item, "size", 2))
show(lambda: item.slot)
show(lambda: super(Derived, 1))
show(lambda: (Base.slot, str.upper, int.real, len, dict.__dict__["fromkeys"], [].append.__qualname__))
show(lambda: str.upper(1))
show(lambda: str.upper())
show(lambda: setattr(Derived.plain, "__defaults__", [1]))
show(lambda: setattr(Derived.plain, "__code__", Derived.grow.__code__))
