import bz2
import gzip
import io
import lzma
import zipfile
import zlib

data = b"".join(b"line %d\n" % i for i in range(20000))
for module in zlib, gzip, bz2, lzma:
    packed = module.compress(data)
    print(module.__name__, len(packed) < len(data) // 2, module.decompress(packed) == data)
    for broken in packed[:-20], b"not compressed at all":
        try:
            module.decompress(broken)
        except Exception as error:
            print(" ", type(error).__name__, error)

for module, reader in (bz2, bz2.BZ2Decompressor()), (lzma, lzma.LZMADecompressor()):
    start = reader.decompress(module.compress(data) + b"extra", 7)
    print(start, reader.needs_input, start + reader.decompress(b"") == data, reader.eof, reader.unused_data)

writer = zlib.compressobj(zdict=b"line ")
reader = zlib.decompressobj(zdict=b"line ")
start = reader.decompress(writer.compress(data) + writer.flush() + b"extra", 7)
print(start, start + reader.copy().flush() == data, zlib.crc32(data), zlib.adler32(data))

for method in zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA:
    with zipfile.ZipFile(io.BytesIO(), "w", method) as archive:
        archive.writestr("lines", data)
        print(archive.read("lines") == data)

reader = bz2.BZ2Decompressor()
for _ in range(2):
    try:
        reader.decompress(b"not compressed at all")
    except (OSError, ValueError) as error:
        print(type(error).__name__, reader.needs_input)
