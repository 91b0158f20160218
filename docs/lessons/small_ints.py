"""The small-int cache: the program of small_ints.md."""

from imugi import layout, why


def work_out(number: int) -> int:
    return number + 1000 - 1000


shared = [n for n in range(-1000, 1000) if work_out(n) is work_out(n)]
print("shared from", shared[0], "to", shared[-1])
print(why(work_out(256), work_out(256)))
print(why(work_out(257), work_out(257)))

print("bytes apart:", {layout(n + 1).address - layout(n).address for n in range(-5, 256)})


def is_full(items: list[int], size: int) -> bool:
    return len(items) is size


for size in (3, 256, 257):
    print(size, is_full([0] * size, size))
