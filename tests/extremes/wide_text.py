"""Source that repeats one part very often is compiled, where comparing each with the others would take minutes."""
from extremes import IS_SANITIZED, check_each, ending

COUNT = 20_000 if IS_SANITIZED else 250_000


def numbered(part, factor=1):
    return "".join(part.format(n * factor) for n in range(COUNT))


SOURCES = {
    "fields of an f-string": lambda: "f'" + "{x}    " * COUNT + "'",
    "constant defaults": lambda: numbered("lambda a={}: 0\n"),
    "attributes of a class pattern": lambda: f"match x:\n case C({numbered('a{}=_,')}): 0",
    "keys of a mapping pattern": lambda: f"match x:\n case {{{numbered('{}:_,')}}}: 0",
    "keys whose hashes collide": lambda: f"match x:\n case {{{numbered('{}:_,', 2 ** 61 - 1)}}}: 0",
    "jumps into tests that vanish": lambda: "if (" + "x or " * COUNT + "x)" + " and 1" * COUNT + ": x",
    "loops into tests that vanish": lambda: "while 1" + " and 1" * COUNT + ":\n" + " if x: continue\n" * COUNT,
    "except clauses": lambda: "try: x\n" + "except x: x\n" * COUNT,
}


def check_source(name):
    assert ending(compile, SOURCES[name](), "<wide>", "exec") == "value"


check_each(check_source, SOURCES)
