"""imugi.dis shows the IR and the machine code of what has run often enough, and says why it cannot of the rest."""
from compiling import run_in
from processes import run, write

PROGRAM = """
    import imugi
    def double(x): return x * 2.0
    def cold(): pass
    for _ in range(5000): double(1.5)
"""
assert "Multiply r" in run_in("on", PROGRAM + "    imugi.dis(double, jit='ir')").stdout
assert "mulsd" in run_in("on", PROGRAM + "    imugi.dis(double, jit='machine')").stdout
listing = run_in("on", PROGRAM + "    imugi.dis(cold, jit='ir')").stdout
assert "(cold has not run often enough to be compiled)" in listing
assert "(the JIT is off)" in run_in("off", PROGRAM + "    imugi.dis(double, jit='ir')").stdout
assert "jit must be 'ir' or 'machine'" in run_in("on", PROGRAM + "    imugi.dis(double, jit='x')", status=1).stderr
write("program.py", PROGRAM)
assert "mulsd" in run("-E", "-m", "imugi", "dis", "--jit", "machine", "program.py").stdout
