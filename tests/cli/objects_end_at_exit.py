"""Whatever could notice the end of an object at exit does notice it, even when it is the only such thing."""
import os
import subprocess
import sys


def output(program, *options):
    done = subprocess.run([sys.executable, "-S", *options, "-c", program], capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


assert output("class A:\n def __del__(self): print('deleted')\nkept = [A()]") == "deleted\n"
assert output("def g():\n try: yield\n finally: print('closed')\nkept = g(); next(kept)") == "closed\n"
assert output("import _weakref, sys\nclass A: pass\na = A(); sys.r = _weakref.ref(a, print)").startswith("<weakref at")
assert "never awaited" in output("async def f(): pass\nkept = f()")
assert output("import sys; sys.stdout.write('first'); sys.stdout = sys.stderr") == "first"
assert "ResourceWarning" in output("import _socket, gc; kept = ((_socket.socket(),),); gc.collect()", "-Walways")

output("kept = {'file': open('notes', 'w')}; kept['file'].write('saved')")
with open("notes") as file:
    assert file.read() == "saved"

output("import _sqlite3; c = _sqlite3.connect('db'); c.execute('pragma journal_mode=wal').fetchall()\n"
       "c.execute('create table t(x)')")
assert sorted(name for name in os.listdir() if name.startswith("db")) == ["db"]
