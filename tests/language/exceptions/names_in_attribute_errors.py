target = object()
for read in getattr, object.__getattribute__:
    try:
        read(target, "absent")
    except AttributeError as error:
        assert (error.name, error.obj) == ("absent", target)
    else:
        raise AssertionError("no error")
