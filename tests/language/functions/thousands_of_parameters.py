# Defaults, annotations and cells are gathered in tuples that can be longer than any display in source.
for count in 2000, 2001, 4500:
    names = [f"a{n}" for n in range(count)]
    scope = {"same": lambda value: value}
    exec(f"""
def outer({", ".join(f"{name}: {n} = same({n})" for n, name in enumerate(names))}):
    return lambda: [{", ".join(names)}]
""", scope)
    outer = scope["outer"]
    assert outer.__defaults__ == tuple(range(count))
    assert list(outer.__annotations__.items()) == list(zip(names, range(count)))
    assert outer()() == list(range(count))
