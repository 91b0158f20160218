"""Installs a build, moves the tree, and uses it as a user and as a host would.

Usage: installed_tree.py BUILD_FOLDER
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CHECKOUT = """subtotal: 2075
skipped endless.py: the script reached its limit on steps
5% for members: -104
skipped prying.py: PermissionError: [Errno 13] Not granted: 'customers.csv'
three teas for two: -450
total: 1521
"""


def run(*command: str | Path, **variables: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    result = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", env={**environment, **variables})
    if result.returncode != 0:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{result.stdout}")
    return result.stdout


def check_command(tree: Path) -> None:
    imugi = tree / "bin/imugi"
    path = json.loads(run(imugi, "-s", "-c", "import json, sys; print(json.dumps(sys.path[1:]))"))
    assert all(Path(folder).is_relative_to(tree) for folder in path), path
    caches = {cache: cache.stat().st_mtime_ns for cache in tree.rglob("*.pyc")}
    run(imugi, "-c", "import argparse, asyncio, json")
    assert caches and caches == {cache: cache.stat().st_mtime_ns for cache in tree.rglob("*.pyc")}

    with zipfile.ZipFile("tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('installed')")
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    run(imugi, "-m", "venv", "environment")
    run("environment/bin/pip", "install", "--no-index", "--disable-pip-version-check", "tiny-1.0-py3-none-any.whl")
    assert run("environment/bin/python", "-m", "tiny") == "installed\n"


def check_example(tree: Path, compiler: str) -> None:
    shutil.copytree(PROJECT / "examples/embed", "host")
    with open("host/CMakeLists.txt", "a", encoding="utf-8") as script:
        script.write("add_executable(alone main.cpp)\ntarget_link_libraries(alone PRIVATE imugi::static)\n"
                     'target_compile_definitions(alone PRIVATE RULES_FOLDER="host/rules")\n')
    run("cmake", "-S", "host", "-B", "host/build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tree}", CXX=compiler)
    run("cmake", "--build", "host/build")
    for program in "checkout", "alone":
        assert run(f"host/build/{program}") == CHECKOUT
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", tree / "lib/libimugi.so").splitlines()
    assert symbols and all("imugi::v1::" in symbol for symbol in symbols)


def check_manual(tree: Path, compiler: str) -> None:
    """A block that starts with a declaration goes at namespace scope. Each other runs with a new interpreter."""
    blocks = re.findall(r"^```cpp\n(.*?)^```", (PROJECT / "docs/embedding.md").read_text("utf-8"), re.M | re.S)
    declarations = [block for block in blocks if block.startswith(("#include", "struct"))]
    steps = [f"{{ imugi::Interpreter python; {{\n{block}}} }}\n" for block in blocks if block not in declarations]
    assert declarations and steps
    headers = "".join(f"#include <{name}>\n" for name in ("cassert", "iostream", "map", "thread"))
    Path("manual.cpp").write_text(f"{headers}{''.join(declarations)}int main() {{\n{''.join(steps)}}}\n", "utf-8")
    for folder in "data", "reports":
        os.mkdir(folder)
    flags = run("pkg-config", "--cflags", "--libs", "imugi", PKG_CONFIG_PATH=str(tree / "lib/pkgconfig"))
    run(compiler, "-std=c++20", "-Wall", "-Wextra", "-Werror", "manual.cpp", "-o", "manual", *shlex.split(flags))
    run("./manual")


def check_subproject() -> None:
    """Only configures, since building would compile all of Imugi again."""
    run("cmake", "-S", "host", "-B", "host/fetched", "-G", "Ninja", f"-DIMUGI_GIT_URL={PROJECT.as_uri()}",
        f"-DFETCHCONTENT_SOURCE_DIR_IMUGI={PROJECT}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    commands = json.loads(Path("host/fetched/compile_commands.json").read_text("utf-8"))
    assert not [entry for entry in commands if re.match(f"{re.escape(str(PROJECT))}/(tests|bench)/", entry["file"])]
    own = next(entry["command"] for entry in commands if "checkout.dir" in entry["command"])
    assert not re.search(r" -[WfO]|NDEBUG|/src\b", own.replace(str(PROJECT), "")), own
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("host/fetched/CMakeCache.txt").read_text("utf-8")


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    compiler = re.findall(r"^CMAKE_CXX_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text("utf-8"), re.M)[0]
    with tempfile.TemporaryDirectory(prefix="imugi-install-") as folder:
        os.chdir(folder)
        run("cmake", "--install", build, "--prefix", "first")
        # This copy changes every file's time.
        tree = Path(shutil.copytree("first", "moved", symlinks=True, copy_function=shutil.copy)).resolve()
        shutil.rmtree("first")
        check_command(tree)
        check_example(tree, compiler)
        check_manual(tree, compiler)
        check_subproject()


if __name__ == "__main__":
    main()
