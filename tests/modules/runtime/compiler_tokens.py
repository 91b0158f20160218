import token
from _tokenize import TokenizerIter

found = [(token.tok_name[kind], text, line, column)
         for text, kind, line, _, column, _, _ in TokenizerIter("if a != 1:\n  await 'b'\n")]
assert found == [("NAME", "if", 1, 0), ("NAME", "a", 1, 3), ("NOTEQUAL", "!=", 1, 5), ("NUMBER", "1", 1, 8),
                 ("COLON", ":", 1, 9), ("NEWLINE", "", 1, 10), ("INDENT", "", 2, -1), ("AWAIT", "await", 2, 2),
                 ("STRING", "'b'", 2, 8), ("NEWLINE", "", 2, 11), ("DEDENT", "", 2, -1)], found

tokens = TokenizerIter("x 0b2")
assert next(tokens)[0] == "x"
try:
    next(tokens)
except SyntaxError as error:
    assert error.msg == "invalid digit '2' in binary literal"
else:
    raise AssertionError("no error")
