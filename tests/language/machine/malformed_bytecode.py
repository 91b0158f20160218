# Bytecode that no compiler would write raises an exception instead of running.
from dis import opmap


def sample(a):
    return a


def refuses(*instructions, **changes):
    code = bytes(byte for name, argument in instructions for byte in (opmap.get(name, name), argument))
    try:
        type(sample)(sample.__code__.replace(co_code=code, **changes), {})(1)
    except SystemError:
        return True
    return False


RESUME, LOAD, RETURN = ("RESUME", 0), ("LOAD_FAST", 0), ("RETURN_VALUE", 0)
assert not refuses(RESUME, LOAD, RETURN)
assert refuses(RESUME, RETURN)
assert refuses(RESUME, LOAD)
assert refuses(RESUME, (255, 0))
assert refuses(RESUME, ("LOAD_FAST", 9), RETURN)
assert refuses(RESUME, ("LOAD_CONST", 9), RETURN)
assert refuses(RESUME, ("JUMP_FORWARD", 90), LOAD, RETURN)
assert refuses(RESUME, ("JUMP_BACKWARD", 0), LOAD, RETURN)
assert refuses(RESUME, LOAD, LOAD, RETURN, co_stacksize=1)
assert refuses(RESUME, ("PUSH_NULL", 0), RETURN)
assert refuses(RESUME, ("PUSH_NULL", 0), LOAD, RETURN, co_stacksize=2)
assert refuses(RESUME, *[LOAD] * 70, ("PUSH_NULL", 0), ("UNARY_NOT", 0), RETURN, co_stacksize=80)
assert refuses(RESUME, LOAD, ("JUMP_BACKWARD", 2), co_stacksize=50)
assert refuses(RESUME, LOAD, LOAD, ("LIST_APPEND", 1), RETURN, co_stacksize=2)
assert refuses(RESUME, LOAD, ("YIELD_VALUE", 0), RETURN)
assert refuses(RESUME, LOAD, ("RERAISE", 0))

# A variable can stand where a method does.
CALL_OF_ONE = [("PRECALL", 1), ("CACHE", 0), ("CALL", 1), *[("CACHE", 0)] * 4]
steps = RESUME, LOAD, ("BUILD_LIST", 0), ("LOAD_CONST", 0), *CALL_OF_ONE, RETURN
code = sample.__code__.replace(co_code=bytes(byte for name, argument in steps for byte in (opmap[name], argument)),
                               co_stacksize=3)
assert type(sample)(code, {})("{} {}".format) == "[] None"

# A function made with no closure, whose code never copies one.
inner = (lambda a: a()).__code__.replace(co_freevars=("__class__",))
steps = RESUME, ("LOAD_CONST", 0), ("MAKE_FUNCTION", 0), RETURN
code = sample.__code__.replace(co_code=bytes(byte for name, argument in steps for byte in (opmap[name], argument)),
                               co_consts=(inner,))
try:
    message = type(sample)(code, {})(0)(super)
except RuntimeError as error:
    message = str(error)
assert message == "super(): bad __class__ cell", message
