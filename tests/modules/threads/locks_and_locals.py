import threading
import time

lock, reentrant, local = threading.Lock(), threading.RLock(), threading.local()
total, freed = 0, []


class Noted:
    def __del__(self):
        freed.append(self.name)


def work(name):
    global total
    assert not hasattr(local, "value")
    local.value = Noted()
    local.value.name = name
    for _ in range(200):
        with lock, reentrant, reentrant:
            before = total
            time.sleep(0)
            total = before + 1


local.value = "main"
threads = [threading.Thread(target=work, args=(name,)) for name in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
assert (total, sorted(freed), vars(local)) == (800, [0, 1, 2, 3], {"value": "main"})

assert lock.acquire() and not lock.acquire(False) and not lock.acquire(timeout=0.01) and lock.locked()
lock.release()
for unheld in lock, reentrant:
    try:
        unheld.release()
    except RuntimeError as error:
        print(error)

condition, ready = threading.Condition(), []


def announce():
    with condition:
        ready.append(True)
        condition.notify()


with condition, condition:
    threading.Thread(target=announce).start()
    assert condition.wait_for(lambda: ready, 30)
