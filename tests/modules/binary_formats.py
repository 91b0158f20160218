import array
import binascii
import pickle
import struct


def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


for layout, values in [("<bHiq", (-1, 2, -3, 4)), (">e f d", (0.1, 1.5, -2.25)),
                       ("c3s4p?xi", (b"a", b"bc", b"defg", 7, 1)),
                       ("B", (256,)), (">H", (70000,)), ("<e", (1e6,)), ("2i", (1,)), ("y", ())]:
    show(lambda: (struct.pack(layout, *values), struct.unpack(layout, struct.pack(layout, *values))))
show(lambda: list(struct.iter_unpack(">H", b"\0\1\0\2")))

numbers = array.array("h", range(6))
numbers[::2] = array.array("h", [-1, -2, -3])
numbers.extend(numbers[:2])
show(lambda: (numbers * 2, numbers.tobytes(), pickle.loads(pickle.dumps(numbers)), array.array("u", "é€")))
show(lambda: numbers.append(2 ** 15))

sample = b"any \xff=\tbytes \n"
for name in ["base64", "hex", "uu", "qp"]:
    encoded = getattr(binascii, "b2a_" + name)(sample)
    show(lambda: (encoded, getattr(binascii, "a2b_" + name)(encoded)))
show(lambda: binascii.a2b_base64("YWI"))
show(lambda: (binascii.crc32(b"123456789"), binascii.crc_hqx(b"123456789", 0)))
