# A plain base's __dict__ descriptor must not hand out, or replace, the namespace of a class or a module.
import types
from transcript import transcribe


class Base:
    pass


class Meta(Base, type):
    pass


class Module(Base, types.ModuleType):
    pass


made, module, descriptor = Meta("made", (), {"x": 1}), Module("module"), Base.__dict__["__dict__"]
transcribe("""
type(descriptor.__get__(made))
descriptor.__set__(made, {})
descriptor.__set__(module, {})
descriptor.__delete__(module)
made.x, descriptor.__get__(module)["__name__"]
del Base.__annotations__
del Base.__abstractmethods__
""")
