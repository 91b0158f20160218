import codecs


def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


HANDLERS = ["strict", "ignore", "replace", "backslashreplace", "surrogateescape", "surrogatepass"]
for encoding in ["utf-8", "utf-16-be", "utf-32", "utf-7", "ascii", "latin-1", "cp1252", "unicode-escape"]:
    for errors in HANDLERS + ["xmlcharrefreplace", "namereplace"]:
        show(lambda: "a€😀\udc80".encode(encoding, errors))
    for errors in HANDLERS:
        show(lambda: b"+AGE\xed\xa0\x80\xd8\x81\\u12".decode(encoding, errors))

decoder = codecs.getincrementaldecoder("utf-8")()
show(lambda: [decoder.decode(bytes([byte])) for byte in "é😀".encode()])
codecs.register_error("rewind", lambda error: ("?", -1))
show(lambda: b"\xffabc".decode("ascii", "rewind"))
show(lambda: "a".encode("no such codec"))
show(lambda: "a".encode("hex"))
show(lambda: "\udc80\ud800".encode("utf-8", "surrogateescape"))
show(lambda: codecs.lookup(" ISO 8859--15").name)
