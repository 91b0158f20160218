import mmap
import re

with open("data", "w+b") as file:
    file.write(b"one\ntwo\nthree")
    file.flush()
    with mmap.mmap(file.fileno(), 0) as mapped:
        print(mapped.readline(), mapped.find(b"t"), mapped.rfind(b"t"), mapped[::-3], re.findall(rb"\w+", mapped))
        mapped[:3] = b"ONE"
        mapped.resize(5)
        print(mapped, list(mapped))
        with memoryview(mapped):
            for action in mapped.close, lambda: mapped.write(b"too long"), lambda: mapped.__setitem__(5, b""):
                try:
                    action()
                except Exception as error:
                    print(repr(error))
    print(mapped, open("data", "rb").read())
