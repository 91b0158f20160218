def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


data = bytearray(b"0123456789")
del data[:2]
data[1:3] = b"abcd"
del data[::3]
data += b"\xff'"
data.extend(data)
show(lambda: (data, data.hex(":", -4), data.split(b"'"), data.pop(), data.upper()))
show(lambda: data.append(256))
show(lambda: bytes.fromhex("ff 0g"))

with memoryview(data) as view:
    show(lambda: data.clear())
    view[:4] = view[1:5]
    view[::-5] = b"XYZ"
    grid = view[:12].cast("B", [3, 4])
    show(lambda: (grid.tolist(), grid[1, -1], grid.tobytes("F"), view[:8].cast("i").tolist()))
    show(lambda: view.__setitem__(0, 300))
    grid.release()
show(lambda: view[0])
data.clear()
show(lambda: (data, memoryview(b"ab") == b"ab", hash(memoryview(b"ab")) == hash(b"ab")))
