# Equal strings must be equal however they were made, so each result has to be stored at its narrowest width.
LETTERS = ["x", "é", "€", "😀"]

for a in LETTERS:
    for b in LETTERS:
        if a == b:
            continue
        text = f" {a}{a},{b},{a} "
        assert text.split(",") == [f" {a}{a}", b, f"{a} "] and text.rsplit(",", 1) == [f" {a}{a},{b}", f"{a} "]
        assert (text.find(b), text.rfind(a), text.count(a), text.find(a, 3, 6)) == (4, 6, 3, -1)
        assert text.partition(b) == (f" {a}{a},", b, f",{a} ")
        assert text.replace(b, "yy") == f" {a}{a},yy,{a} " and text.replace(b, "").replace(a, "") == " ,, "
        assert text.strip(" " + a) == f",{b}," and text[1:3] == a + a and text[::-3] == f" {b}{a}"
        assert text.startswith((b, " " + a)) and text.endswith(b, 0, 5) and b + b not in text
        assert b.join([a, a]) == a + b + a == b.center(3, a) and (a + b).translate({ord(b): None}) == a
        assert hash(text[1:3]) == hash(a * 2) and (a < b) == (ord(a) < ord(b))
        assert text.encode().decode() == text

assert "a\r\nb\x85c\u2028".splitlines(True) == ["a\r\n", "b\x85", "c\u2028"]
assert " a  b c ".split(None, 1) == ["a", "b c "] and " a  b c ".rsplit(None, 1) == [" a  b", "c"]
assert "abc".replace("", "-", 3) == "-a-b-c" and "-42".zfill(5) == "-0042" and "a\tb".expandtabs(4) == "a   b"
assert "ΟΔΟΣ Σ".lower() == "οδος σ" and "straße".upper() == "STRASSE" and "ǆa don't".title() == "ǅa Don'T"
assert "The Quick @[`{ Fox".upper() == "THE QUICK @[`{ FOX" and "The Quick @[`{ Fox".lower() == "the quick @[`{ fox"
assert repr("it's\n\x00\xa0é\ud800") == '"it\'s\\n\\x00\\xa0é\\ud800"'
assert ("ab" * 50 + "abc").find("abc") == 100 and ("€a" * 50 + "€b").find("€b") == 100
