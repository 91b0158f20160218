"""help() has something to say about every built-in name, and about the core types' methods."""
import builtins
import inspect
import types

for name, value in vars(builtins).items():
    if callable(value) and not name.startswith("_") and name not in ("open", "exit", "quit", "ExceptionGroup"):
        assert value.__doc__, name

for kind in int, float, complex, str, bytes, bytearray, memoryview, list, tuple, dict, set, range, types.GeneratorType:
    for name in dir(kind):
        if not name.startswith("_") and callable(getattr(kind, name)):
            assert getattr(kind, name).__doc__, (kind, name)

assert object.__init__.__doc__ and object.__new__.__doc__ and (1).__add__.__doc__
assert str(inspect.signature("".encode)) == "(encoding='utf-8', errors='strict')"
