import itertools
import os
import zlib

# The digest of every short path's result is CPython's.
results = [os.path.normpath("".join(parts)) for count in range(8) for parts in itertools.product("/.차", repeat=count)]
print(len(results), zlib.crc32("\n".join(results).encode()))
for path in "", "a/b/../../../c/./", "//a/..", "///../a", "../../a/..", b"a/\xff/../b":
    print(repr(os.path.normpath(path)))
