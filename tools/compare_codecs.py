"""Print a digest of each East Asian codec's whole table, or with a codec's name the table itself.

Run it on Imugi and on CPython 3.11, and compare the outputs.
"""

import hashlib
import sys
from collections.abc import Iterator

CODECS = """euc_kr cp949 johab gb2312 gbk gb18030 hz big5 cp950 big5hkscs shift_jis cp932 shift_jis_2004 shift_jisx0213
euc_jp euc_jis_2004 euc_jisx0213 iso2022_kr iso2022_jp iso2022_jp_1 iso2022_jp_2 iso2022_jp_3 iso2022_jp_2004
iso2022_jp_ext""".split()


def table(codec: str) -> Iterator[str]:
    for point in [*range(0x10000), *range(0x20000, 0x2B000)]:
        if data := chr(point).encode(codec, "ignore"):
            yield f"U+{point:04X} {data.hex()} {data.decode(codec, 'replace')!a}"
    if codec != "hz" and not codec.startswith("iso2022"):
        for prefix in (b"", b"\x8f") if codec.startswith("euc_j") else (b"",):
            for code in range(0x8000, 0x10000):
                data = prefix + code.to_bytes(2, "big")
                yield f"{data.hex()} {data.decode(codec, 'replace')!a}"


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("\n".join(table(sys.argv[1])))
    else:
        for name in CODECS:
            print(name, hashlib.sha256("\n".join(table(name)).encode()).hexdigest())
