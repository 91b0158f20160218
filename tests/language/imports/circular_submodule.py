import _imp
import os
import sys

os.makedirs("outer/inner")
for path, source in {"outer/__init__.py": "", "outer/inner/__init__.py": "import outer\nouter.inner"}.items():
    with open(path, "w") as file:
        file.write(source)
sys.path.insert(0, os.getcwd())
try:
    import outer.inner  # noqa: F401
except AttributeError as error:
    print(error)

try:
    __import__("sys", level=1)
except KeyError as error:
    print(error)

print(_imp.lock_held())
_imp.acquire_lock()
print(_imp.lock_held())
_imp.release_lock()
# Not repeatable: it imports a package whose folder is then gone.
