"""Each codec gives CPython's bytes, whole or one piece at a time."""
import codecs

SAMPLES = {
    "한글 똠방각하~": "euc_kr cp949 johab iso2022_kr",
    "中文~€𠀀": "gb2312 gbk gb18030 hz big5 cp950",
    "Ê̄Ê香港": "big5hkscs",
    "日本語か゚かｶ¥ⅰ": "shift_jis cp932 euc_jp shift_jis_2004 euc_jisx0213 iso2022_jp iso2022_jp_2 iso2022_jp_ext",
}
for text, names in SAMPLES.items():
    for name in names.split():
        data = text.encode(name, "replace")
        print(name, data.hex(), ascii(data.decode(name)))
        assert b"".join(codecs.iterencode(text, name, "replace")) == data
        assert "".join(codecs.iterdecode([bytes([byte]) for byte in data], name)) == data.decode(name)

# The filler that begins a spelled-out syllable is also a character.
assert "\u3164".encode("euc_kr") == "똠".encode("euc_kr")[:2] and "똠".encode("euc_kr").decode("euc_kr") == "똠"

for mistake in lambda: b"a\xc7".decode("cp949"), lambda: b"\xc7 ".decode("euc_kr"), lambda: "a😀".encode("cp949"):
    try:
        mistake()
    except UnicodeError as error:
        print(error)

with open("notes.txt", "w", encoding="cp949") as file:
    file.write("첫째 줄\n둘째 줄\n")
with open("notes.txt", encoding="cp949") as file:
    file.readline()
    file.seek(file.tell())
    assert file.read() == "둘째 줄\n"
