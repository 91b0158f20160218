# An AttributeError from a property says what was read from which object, however often the site has run.
class Broken:
    @property
    def plain(self):
        raise AttributeError("no")

    @property
    def captured(self):
        raise AttributeError(lambda: self)

    @property
    def nested(self):
        return self.missing


def read(which, owner, owners):
    try:
        if which == 0:
            owner.plain
        elif which == 1:
            owners[0].plain
        elif which == 2:
            owners[0].captured
        else:
            owners[0].nested
    except AttributeError as error:
        return error.name, error.obj


broken = Broken()
for _ in range(2000):
    for which, name in enumerate(("plain", "plain", "captured", "missing")):
        assert read(which, broken, [broken]) == (name, broken), which
