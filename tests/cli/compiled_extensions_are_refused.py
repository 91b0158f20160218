import importlib
import sys

from processes import write

for name in "fast.cpython-311-x86_64-linux-gnu.so", "package/stable.abi3.so", "both.so", "both.py":
    write("site/" + name, "")
sys.path.insert(0, "site")


def refusal(name):
    try:
        __import__(name)
    except ImportError as error:
        return error
    raise AssertionError(name)


for name in "fast", "package.stable":
    error = refusal(name)
    assert error.name == name and error.path.endswith(".so"), error
    assert str(error).startswith(f"{name!r} is a compiled extension module, which Imugi cannot load"), error
assert str(refusal("absent")) == "No module named 'absent'"
assert importlib.import_module("both").__file__.endswith("both.py")
