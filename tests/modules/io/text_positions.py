"""tell() and seek() return to any character, wherever the chunks fall."""
import io

TEXT = "a\u00e9\r\n\u20ac\r\U0001f600\n\r\nz" * 3
for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-7":
    for newline in None, "", "\r\n":
        positions = []
        for chunk_size in 1, 3, 7, 8192:
            stream = io.TextIOWrapper(io.BytesIO(TEXT.encode(encoding)), encoding, newline=newline)
            stream._CHUNK_SIZE = chunk_size
            lines = list(stream)
            assert lines == list(io.StringIO(TEXT, newline)) or newline == "\r\n"
            whole = "".join(lines)
            for count in range(len(whole) + 1):
                stream.seek(0)
                assert stream.read(count) == whole[:count]
                positions.append(stream.tell())
                assert stream.read() == whole[count:]
                stream.seek(positions[-1])
                assert stream.read() == whole[count:]
        print(encoding, repr(newline), len(lines), positions[-4:])
