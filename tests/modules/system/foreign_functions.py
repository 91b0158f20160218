import ctypes as c
import os  # noqa: F401
import pickle  # noqa: F401

from transcript import transcribe

libc, libm = c.CDLL("libc.so.6", use_errno=True), c.CDLL("libm.so.6")


class Quotient(c.Structure):
    _fields_ = [("quot", c.c_int), ("rem", c.c_int)]


class Header(c.BigEndianStructure):
    _fields_ = [("version", c.c_uint8, 4), ("words", c.c_uint8, 4), ("length", c.c_uint16)]


class Either(c.Union):
    _fields_ = [("real", c.c_float), ("bits", c.c_uint32)]


class Node(c.Structure):
    pass


Node._fields_ = [("name", c.c_char_p), ("next", c.POINTER(Node))]

transcribe("""
libc.strlen(b"green tea"), libc.wcslen("녹차"), libc.abs(-3)
libm.pow.restype, libm.pow.argtypes = c.c_double, [c.c_double] * 2
libm.pow(2, 0.5)
libm.pow(2)
libm.pow(3.0, 2.0), libm.pow(3.0, 2.0), libm.pow(True, 2.0)
libc.labs.argtypes = [c.c_long]
libc.labs(-2 ** 40 - 1), setattr(libc.labs, "restype", c.c_long), libc.labs(-2 ** 40 - 1), libc.labs(2 ** 64 - 5)
libc.labs.errcheck = lambda result, function, arguments: (result, arguments)
libc.labs(-1)
libc.strlen(1.5)
libc.div.restype = Quotient
(answer := libc.div(17, 5)).quot, answer.rem
text = c.create_string_buffer(32)
libc.snprintf(text, 32, b"%d %s %.1f", 7, b"cups", c.c_double(2.5)), text.value
number = c.c_int()
libc.sscanf(b"42", b"%d", c.byref(number)), number
libc.close(-1), os.strerror(c.get_errno())
numbers = (c.c_int * 5)(5, 1, 4, 2, 3)
order = c.CFUNCTYPE(c.c_int, c.POINTER(c.c_int), c.POINTER(c.c_int))(lambda a, b: a[0] - b.contents.value)
libc.qsort.restype = None
libc.qsort(numbers, 5, 4, order), numbers[:], numbers[::-2]
numbers[5]
memoryview(numbers).format, memoryview(numbers).shape, c.sizeof(numbers)
bytes(Header(4, 5, 0x1234)), c.sizeof(Header), Header.length.offset
hex(Either(real=1.0).bits)
chain = Node(b"first", c.pointer(Node(b"second")))
chain.next[0].name, bool(chain.next[0].next)
chain.next[0].next[0]
c.c_uint8(300).value, c.c_int16(40000).value, c.c_wchar_p("차").value, c.c_bool(2)
shared = bytearray(4)
c.c_uint16.from_buffer(shared, 2).value = 0x0102
shared
c.c_int64.from_buffer(shared)
pickle.loads(pickle.dumps(Quotient(1, 2))).rem
c.string_at(c.cast(text, c.c_void_p), 4)
(c.c_wchar * 3).from_buffer_copy(b"a" + bytes(7) + b"junk").value
hasattr(libc, "no_such_function")
""")
# Not repeatable: ctypes keeps every pointer type, as in CPython.
