import abc
import gc  # noqa: F401
import weakref  # noqa: F401
from transcript import transcribe


class Items(list):
    pass


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...


transcribe(r"""
items = Items([1])
plain, proxy = weakref.ref(items), weakref.proxy(items)
first, second = weakref.ref(items, lambda _: print('first')), weakref.ref(items, lambda _: print('second'))
plain is weakref.ref(items), plain == first, weakref.getweakrefcount(items), proxy + [2], len(proxy), 1 in proxy
hash(proxy)
del items
plain(), first.__callback__
len(proxy)
weakref.ref(1)
Shape()
isinstance(Items(), Shape), Shape.register(list), isinstance(Items(), Shape), issubclass(int, Shape)
passing = type('Passing', (), {})
issubclass(passing, Shape), (watcher := weakref.ref(passing)) and None
del passing
gc.collect() > 0, watcher()
holder = [proxy]
gc.get_referents(holder)[0] is proxy, any(found is holder for found in gc.get_referrers(proxy)), gc.is_tracked(1)
""")
