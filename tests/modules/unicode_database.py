import binascii
import unicodedata

# A checksum of what CPython 3.11 knows about each code point of the planes that have more than private use.
checksum = 0
for code in [*range(0x20000), *range(0x20000, 0x32000, 7), *range(0xE0000, 0xE0200)]:
    c = chr(code)
    facts = (unicodedata.category(c), unicodedata.name(c, ""), unicodedata.numeric(c, None), unicodedata.combining(c),
             unicodedata.east_asian_width(c), unicodedata.normalize("NFKC", c + "\u0301"), c.upper(), c.casefold(),
             c.islower(), c.isidentifier(), c.isprintable())
    checksum = binascii.crc32(ascii(facts).encode(), checksum)
print(unicodedata.unidata_version, checksum)
print(ascii([unicodedata.lookup(name) for name in ("snowman", "HANGUL SYLLABLE GAG", "LINE FEED", "KEYCAP DIGIT ONE")]))
print("bücher.example".encode("idna"))
