"""Two machines and the GIL: the program of two_machines.md."""

import sys
import threading
from collections.abc import Callable

from imugi import dis


def swap(a: int, b: int) -> int:
    b, a = a, b
    return a - b


dis(swap)


def counted(items: list[int]) -> int:
    return items[len(items) - 1]


dis(counted)

counted([0])
dis(counted)

items = [0]
readers: dict[str, Callable[[], int]] = {
    "items[-1]": lambda: items[-1],
    "items[len(items) - 1]": lambda: items[len(items) - 1],
    "items[items.__len__() - 1]": lambda: items[items.__len__() - 1],
}
failures = dict.fromkeys(readers, 0)


def keep_changing() -> None:
    while sum(failures.values()) < 4:
        items.insert(0, 0)
        items.pop()


sys.setswitchinterval(0.00001)
changer = threading.Thread(target=keep_changing)
changer.start()
while changer.is_alive():
    for text, read in readers.items():
        try:
            read()
        except IndexError:
            failures[text] += 1
for text, count in failures.items():
    print(f"{text:<27}", "failed" if count else "never failed")
