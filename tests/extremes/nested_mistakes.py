"""A mistake deep inside any mixture of brackets is reported, where backtracking could take exponential time."""
from extremes import check_each, ending

OPENINGS = ("(", "[", "{", "f(", "x[", "(x,", "[x,", "{x,", "{x:", "{x:x,", "{**", "[*", "(*", "f(*", "f(**", "f(x=",
            "f(x,", "f(x=x,", "x[x:", "x[x,", "x[*", "(x:=", "(yield ", "(x+", "(x<", "(x or ", "(x if ", "(x=",
            "(x if x else ", "(x ", "(print ", "(lambda:", "(lambda x=", "[x for ", "[x for x in ", "f(x for x in ",
            "[x for x in x if ", "{x:x for x in ", "(await ", "(not ", "x**(")
STATEMENTS = ("", "x = ", "del ", "with ", "for ", "match ", "match x:\n case ", "class x", "def f(x=", "if ")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
DEPTH = 40


def check_nesting(statement, opening):
    closing = "".join(CLOSERS[c] for c in reversed(opening) if c in CLOSERS)
    for rest in "!", "x x", "x" + closing * DEPTH + "!", "x" + (" x" + closing) * DEPTH:
        assert ending(compile, statement + opening * DEPTH + rest, "", "exec") == "SyntaxError"


def check_opening(opening):
    for statement in STATEMENTS:
        check_nesting(statement, opening)
    for inner in OPENINGS:
        check_nesting("", opening + inner)


check_each(check_opening, OPENINGS)
