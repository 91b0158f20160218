import concurrent.futures
import multiprocessing
import os

inherited = "as imported"


def describe(number):
    return number ** 40, inherited, os.getpid()


def count(counter, queue):
    with counter.get_lock():
        counter.value += 1
    queue.put("counted")


if __name__ == "__main__":
    inherited = "as changed"
    for method, expected in ("fork", "as changed"), ("spawn", "as imported"), ("forkserver", "as imported"):
        context = multiprocessing.get_context(method)
        with context.Pool(2) as pool:
            powers, seen, workers = zip(*pool.map(describe, range(100)))
            assert powers == tuple(n ** 40 for n in range(100)) and set(seen) == {expected}
            assert os.getpid() not in workers
            try:
                pool.apply(divmod, (1, 0))
            except ZeroDivisionError as error:
                assert "Traceback" in str(error.__cause__)
            else:
                raise AssertionError(method)

        counter, queue = context.Value("i", 41), context.Queue()
        child = context.Process(target=count, args=(counter, queue))
        child.start()
        assert queue.get() == "counted"
        child.join()
        assert (child.exitcode, counter.value) == (0, 42)

    with concurrent.futures.ProcessPoolExecutor(2) as executor:
        assert list(executor.map(abs, [-1, -2])) == [1, 2]
