"""A compiled loop takes signals, and goes on in a forked child."""
from compiling import check_like_cpython

check_like_cpython("""
    import os, signal, sys

    def ring(number, frame): raise TimeoutError(frame.f_code.co_name)
    def forever():
        n = 0
        while True: n += 1
    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try: forever()
    except TimeoutError as error: print(error)

    def split():
        total, child = 0, None
        for n in range(200_000):
            total += n if child != 0 else n * 0.5
            if n == 100_000: child = os.fork()
        return total, child
    sys.stdout.flush()
    total, child = split()
    if child: os.waitpid(child, 0)
    print(total)
""", ["forever", "split"])
