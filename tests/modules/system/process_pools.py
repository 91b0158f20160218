import multiprocessing
import os
from multiprocessing import shared_memory


def square(number):
    return number * number


if __name__ == "__main__":
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(method, pool.map(square, range(5)))

    block = shared_memory.SharedMemory(create=True, size=4)
    block.buf[:] = b"data"
    reopened = shared_memory.SharedMemory(block.name)
    print(bytes(reopened.buf))
    block.unlink()

    to_file = (os.POSIX_SPAWN_OPEN, 1, "output", os.O_WRONLY | os.O_CREAT, 0o600)
    child = os.posix_spawn("/bin/sh", ["sh", "-c", "echo $WORD; exit 3"], {"WORD": "hello"}, file_actions=[to_file])
    _, status, usage = os.wait4(child, 0)
    print(os.waitstatus_to_exitcode(status), type(usage), open("output").read(), os.sched_param(0))
