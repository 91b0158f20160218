import subprocess
import sys

PROGRAM = """
import faulthandler, resource, signal
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
faulthandler.enable(all_threads=False)
print(faulthandler.is_enabled(), faulthandler.disable(), faulthandler.disable(), flush=True)
faulthandler.enable(all_threads=False)
faulthandler.register(signal.SIGUSR1, all_threads=False)
def crash():
    faulthandler.dump_traceback(all_threads=False)
    signal.raise_signal(signal.SIGUSR1)
    signal.raise_signal(signal.SIGABRT)
crash()
"""
child = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
print(child.returncode, child.stdout, *child.stderr.splitlines()[:11], sep="\n")
for options in [], ["-X", "faulthandler"]:
    print(subprocess.check_output([sys.executable, *options, "-c", "import faulthandler as f; print(f.is_enabled())"]))
