"""Pygments, turning a large module of the standard library into HTML."""

import importlib
import inspect
import _pydecimal

# Imported by name because Pygments has no type annotations.
pygments, lexers, formatters = (importlib.import_module("pygments" + part) for part in ("", ".lexers", ".formatters"))

html = pygments.highlight(inspect.getsource(_pydecimal), lexers.PythonLexer(), formatters.HtmlFormatter())
print(len(html), html.count("<span"))
