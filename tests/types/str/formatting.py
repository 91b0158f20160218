def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


for spec in ["", "8", "<+8", "*^9", "=#010x", "011,", "_b", ".2", ".3e", "#.0f", "z.1f", ".1%",
             "c", ",s", "10.3s", "ab"]:
    for value in (1234, -0.04, 1.5 - 2j, "héllo"):
        show(lambda: format(value, spec))
for template in ["{} {}", "{1}{0}", "{0}{}", "{name!r:>{width}}", "{0[1]}{0[1].real}", "{{{}}}",
                 "{", "}", "{2}", "{0!x}"]:
    show(lambda: template.format([1, 2], "b", name="n", width=5))
for template, values in [("%5s|%-5s|%.2s", ("a", "b", "xyz")), ("%+05d %#x %#.4o", (3, 255, 8)),
                         ("%*.*f", (8, 2, 1 / 3)),
                         ("%(a)s %(b)r %%", {"a": 1, "b": "2"}), ("%c%c", (8364, "x")), ("%d", 2.9), ("%x", 2.9),
                         ("%s", ()), ("%s", (1, 2)), ("%y", 1), ("%", ()),
                         (b"%b %d %a", (bytearray(b"\xff"), 1, "é"))]:
    show(lambda: template % values)
show(lambda: "a".find())
show(lambda: "a".upper(1))
