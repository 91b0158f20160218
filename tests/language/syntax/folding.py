for source in """
2 ** 64|2 ** 65|1 << 127|1 << 128|-7 // 2|-7 % 2|7 / 2|1 / 0|2 ** -1|(-8) ** 0.5|True & False|True + True|~5|-0.0|not ()|1e308 * 10
'ab' * 3|len('a' * 4096)|len('a' * 4097)|(1, 2) * 2|(1,) * 257|b'ab'[1]|'a\u00e9'[-1]|(1, 2)[2]|'%s' % 1|'%5s %r' % (a, b)|'a' + b'b'
x in [1, 2]|x in {1, 1.0, 2}|[1, 1.0, True, (1,), (1.0,)]|1j * 1j|__debug__
""".replace("\n", "|").strip("|").split("|"):  # noqa: E501
    print(ascii(source), ascii(compile(source, "<source>", "eval").co_consts)[:80])
