import inspect  # noqa: F401
from transcript import transcribe


class Plain:
    pass


class Items(list):
    pass


transcribe(r"""
[str(inspect.signature(kind)) for kind in (Plain, object, Items, tuple, float, property, enumerate, reversed)]
inspect.signature(dict)
"--" in list.__doc__, "--" in [].__doc__
Plain.__text_signature__
type("Pair", (), {"__doc__": "Pair(a, b)\n--\n\nTwo things."}).__text_signature__
type("Pair", (), {"__doc__": "Other(a, b)\n--\n\nTwo things."}).__text_signature__
type("Pair", (), {"__doc__": "Pair(a\n\nb)\n--\n\nTwo things."}).__text_signature__
""")
