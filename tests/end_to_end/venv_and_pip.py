# The index offers one release as a wheel for CPython, an abi3 wheel and a pure one. Only the last can work here.
import os
import platform
import sys
import tarfile
import zipfile

from loopback import file_server, serving
from processes import run, write


def add_wheel(tag, flavour):
    os.makedirs("index/greeter", exist_ok=True)
    files = {
        "greeter.py": f"import sys\ndef main(): print({flavour!r}, sys.implementation.name, sys.argv[1])\n",
        "greeter-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n",
        "greeter-1.0.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        "greeter-1.0.dist-info/entry_points.txt": "[console_scripts]\ngreet = greeter:main\n",
    }
    files["greeter-1.0.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    with zipfile.ZipFile(f"index/greeter/greeter-1.0-{tag}.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


add_wheel(f"cp311-cp311-manylinux2014_{platform.machine()}", "binary")
add_wheel(f"cp37-abi3-manylinux2014_{platform.machine()}", "abi3")
add_wheel("py3-none-any", "pure")

# Like MarkupSafe, this has no pure wheel, but its source installs even if its extension does not compile.
write("speedy-1.0/setup.py", """
    from setuptools import Extension, setup
    setup(name="speedy", version="1.0", py_modules=["speedy"],
          ext_modules=[Extension("_speedy", ["speedy.c"], optional=True)])
""")
write("speedy-1.0/speedy.c", "#include <Python.h>")
write("speedy-1.0/speedy.py", "try: import _speedy\nexcept ImportError: print('fell back')")
os.mkdir("index/speedy")
with tarfile.open("index/speedy/speedy-1.0.tar.gz", "w:gz") as archive:
    archive.add("speedy-1.0")

run("-m", "venv", "env")
with serving(file_server("index")) as url:
    run("--isolated", "install", "--disable-pip-version-check", "--index-url", url, "greeter", "speedy",
        program="env/bin/pip", PIP_CONFIG_FILE=os.devnull)
assert run("한글", program="env/bin/greet").stdout == "pure imugi 한글\n"
assert run("-c", "import speedy", program="env/bin/python").stdout == "fell back\n"

where = "import greeter, sys; print(sys.prefix, greeter.__file__, any('dist-packages' in p for p in sys.path if"
where += " not p.startswith(sys.prefix)))"
assert run("-c", where, program="env/bin/python").stdout.replace(os.getcwd(), "").split() == [
    "/env", "/env/lib/python3.11/site-packages/greeter.py", "False"]
assert "No module named 'greeter'" in run("-c", "import greeter", status=1).stderr

run("-m", "venv", "--without-pip", "--copies", "copy", program="env/bin/python")
os.rename("env", "moved")
where = "import json, sys; print(sys.prefix, sys._base_executable)"
assert run("-c", where, program="copy/bin/python").stdout.split() == [os.path.abspath("copy"),
                                                                      os.path.realpath(sys.executable)]
