import ctypes
import sys


class Int(ctypes.Structure):
    _fields_ = [("refcount", ctypes.c_ssize_t), ("type", ctypes.py_object), ("size", ctypes.c_ssize_t),
                ("first_digit", ctypes.c_uint32)]


def digits(number):
    count = abs(Int.from_address(id(number)).size)
    return list((ctypes.c_uint32 * count).from_address(id(number) + Int.first_digit.offset))


x = int("-1") * (7 + (8 << 30) + (9 << 60))
head = Int.from_address(id(x))
assert (head.refcount, head.type, head.size, digits(x)) == (1, int, -3, [7, 8, 9])
holders = [x] * 10
assert head.refcount == 11 == sys.getrefcount(x) - 1
del holders
assert head.refcount == 1
assert (digits(0), digits(256), digits(2 ** 30)) == ([], [256], [0, 1])
assert ctypes.cast(id(x), ctypes.py_object).value is x

y = float("2.5")
assert ctypes.c_double.from_address(id(y) + 16).value == 2.5
