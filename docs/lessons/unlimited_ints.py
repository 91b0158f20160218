"""Unlimited ints: the program of unlimited_ints.md."""

from imugi import layout

number = int("123456789101112131415")
print(layout(number))

for value in (0, 5, -5, 2 ** 30 - 1, 2 ** 30, -2 ** 60):
    print(f"{value:>20}  size {layout(value).size:>2}  digits {layout(value).digits}")

for power in range(0, 101, 20):
    size = layout(10 ** power).bytes
    print(f"10**{power:<3} {size} bytes {'#' * (size // 4)}")
