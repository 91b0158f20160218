"""Where the suite runs: a temporary copy of the interpreter, under the best isolation that the machine allows.

The copy makes the result independent of where the checkout lies and who may read it. Network tests are off at every
level of isolation: run_module.py grants no resources, and the lists leave out the modules that use sockets anyway.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOBODY = 65534
# `timeout` is there to be process 1, which treats signals differently.
NAMESPACES = ["--net", "--pid", "--fork", "--mount-proc", "--kill-child", "timeout", "--foreground", "0"]
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


@dataclass(frozen=True)
class Isolation:
    description: str
    prefix: list[str]
    as_nobody: bool = False

    def works(self) -> bool:
        command = [*self.prefix, "true"]
        return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def best_isolation() -> Isolation:
    if os.geteuid() == 0:
        levels = [Isolation("as nobody, in namespaces with no network", ["unshare", *NAMESPACES, *AS_NOBODY], True),
                  Isolation("as nobody, without namespaces", AS_NOBODY, True)]
    else:
        levels = [Isolation("in namespaces with no network", ["unshare", "--map-current-user", *NAMESPACES])]
    return next((level for level in levels if level.works()), Isolation("as this user, without namespaces", []))


@dataclass(frozen=True)
class Sandbox:
    root: Path
    isolation: Isolation

    @property
    def runner(self) -> Path:
        return self.root / "run_module.py"

    def install(self, interpreter: list[str], suite: Path) -> list[str]:
        """Returns the command to use. Imugi is copied, since its library lacks the suite and children look there."""
        ask = [*interpreter, "-c", "import os, sys; print(sys.implementation.name, os.path.dirname(os.__file__))"]
        implementation, library = subprocess.check_output(ask, text=True).rstrip("\n").split(" ", 1)
        if implementation != "imugi":
            return interpreter
        program = Path(shutil.which(interpreter[0]) or interpreter[0]).resolve()
        home = Path(tempfile.mkdtemp(dir=self.root))
        base = Path(os.path.commonpath([program, Path(library).resolve()]))
        program_copy, library_copy = home / program.relative_to(base), home / Path(library).resolve().relative_to(base)
        shutil.copytree(library, library_copy, ignore=lambda folder, _: ["test"] if folder == library else [])
        shutil.copytree(suite, library_copy / "test", ignore=shutil.ignore_patterns("__pycache__"))
        library_copy.with_name("python3.11").symlink_to(library_copy.name)  # As in the build, for sysconfig.
        program_copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(program, program_copy)
        subprocess.run(["chmod", "-R", "a+rX", home], check=True)
        return [str(program_copy), *interpreter[1:]]

    @contextlib.contextmanager
    def empty_folder(self) -> Iterator[Path]:
        # Not below the root: the paths of Unix sockets must stay short.
        with tempfile.TemporaryDirectory(dir=self.root.parent) as folder:
            if self.isolation.as_nobody:
                os.chown(folder, NOBODY, NOBODY)
            yield Path(folder)

    def run(self, command: list[str], folder: Path, log: Path, timeout: float) -> str:
        """Runs with no input and no terminal. Returns the exit status, or "timeout"."""
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(folder), "TMPDIR": str(folder)}
        with open(log, "w") as output:
            process = subprocess.Popen(self.isolation.prefix + command, cwd=folder, env=environment, umask=0o022,
                                       stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
        try:
            return str(process.wait(timeout))
        except subprocess.TimeoutExpired:
            return "timeout"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@contextlib.contextmanager
def open_sandbox() -> Iterator[Sandbox]:
    isolation = best_isolation()
    # Root's own TMPDIR may be closed to nobody.
    with tempfile.TemporaryDirectory(prefix="conformance-", dir="/tmp" if isolation.as_nobody else None) as folder:
        sandbox = Sandbox(Path(folder).resolve(), isolation)
        shutil.copyfile(Path(__file__).with_name("run_module.py"), sandbox.runner)
        sandbox.runner.chmod(0o644)
        sandbox.root.chmod(0o755)
        yield sandbox
