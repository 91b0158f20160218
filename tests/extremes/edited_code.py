"""Code objects with random edits are refused, or run to a value or an exception, in the interpreter and the JIT."""
import dis
import random
import sys
import types

from processes import run

OPCODES = [code for name, code in dis.opmap.items() if name not in ("PRINT_EXPR", "IMPORT_NAME", "CACHE")]


class Thing:
    __match_args__ = ("x",)
    x = 1
    __enter__ = __exit__ = __call__ = lambda *_, **__: 0


def loops(a, b):
    total = 0
    for n in range(3):
        first, *rest = [item + n for item in b]
        total += first * 1.5 if n in {1, 2} else -len(rest[1:])
    return {**{"k": total}, "j": (*b, f"{total!r:>4}")}


def handlers(a, b):
    try:
        with a as x:
            assert b[9], x
    except IndexError as error:
        try:
            raise ExceptionGroup("", [error]) from None
        except* IndexError:
            pass
    finally:
        del b


def closures(a, b):
    def inner(x=1, *, y: int = 2):
        nonlocal a
        a = lambda: b  # noqa: E731
        return a

    class Local(Thing):
        z = a
    return inner(*b[:1], **{"y": 3})(), Local()(k=1), b.count(1)


def patterns(a, b):
    match [a, {"k": b}]:
        case [Thing(x), {"k": [1, *rest], **others}]:
            a.y = x, rest, others


def delegates(a, b):
    try:
        b[0] = yield from (n for n in b)
    finally:
        yield a


async def awaits(a, b):
    async def produce():
        yield 1
    async for n in produce():
        await produce().asend(None)


def edit(code, generator):
    instructions, changes = list(dis.get_instructions(code)), {}
    data = bytearray(code.co_code)
    for _ in range(generator.choice((1, 1, 2, 3))):
        old, other = generator.choices(instructions, k=2)
        similar = [op for op in OPCODES if dis._inline_cache_entries[op] == dis._inline_cache_entries[old.opcode]]
        data[old.offset:old.offset + 2] = generator.choice((
            (old.opcode, generator.randrange(6)), (generator.choice(similar), generator.randrange(4)),
            (dis.opmap["NOP"], 0), (other.opcode, code.co_code[other.offset + 1])))
    field = generator.choice(("co_exceptiontable", "co_linetable", "co_consts", "co_flags", "co_argcount", None, None))
    if field == "co_consts":
        changes[field] = tuple(edit(each, generator) if isinstance(each, types.CodeType) else
                               generator.choice((each, each, None, (), (1,), "a")) for each in code.co_consts)
    elif field in ("co_flags", "co_argcount"):
        changes[field] = getattr(code, field) ^ 1 << generator.randrange(10 if field == "co_flags" else 2)
    elif field and (table := bytearray(getattr(code, field))):
        table[generator.randrange(len(table))] ^= 1 << generator.randrange(8)
        changes[field] = bytes(table[:generator.choice((None, -1))])
    return code.replace(co_code=bytes(data) if generator.random() < 0.8 or not changes else code.co_code, **changes)


def trace(frame, event, argument):
    return trace if frame.f_lineno != frame.f_locals else None


def exercise(seed):
    generator = random.Random(seed)
    code = edit(generator.choice((loops, handlers, closures, patterns, delegates, awaits)).__code__, generator)
    list(code.co_positions()), list(code.co_lines())
    function = types.FunctionType(code, {"Thing": Thing, "__name__": "edited"})
    for turn in range(5):
        sys.settrace(trace if turn == 4 else None)
        try:
            result = function(Thing(), [1, 2])
            for _ in range(5):
                result.send(None)
        except Exception as error:
            repr(error), error.__traceback__.tb_lineno
        finally:
            sys.settrace(None)


def exercise_all(first, end):
    sys.unraisablehook = id
    for seed in range(first, end):
        print(seed, flush=True)
        try:
            exercise(seed)
        except ValueError:
            pass


def main():
    from extremes import IS_SANITIZED  # It reads what the sandbox forbids.
    from properties import SCALE, SEED

    for mode in "off", "always":
        first = SEED * 10 ** 9
        end = first + (1000 if IS_SANITIZED else 10_000) * SCALE
        while first < end:  # An edit may make an endless loop, which the limits end.
            done = run("-Wignore", f"-Xjit={mode}", "--sandbox", "--max-steps=3000000", "--max-memory=256M", __file__,
                       str(first), str(end), status=None)
            seed = int(done.stdout.split()[-1])
            assert done.returncode in (0, 3), f"seed {seed} with jit={mode}: {done.returncode}\n{done.stderr[:3000]}"
            first = seed + 1


exercise_all(*map(int, sys.argv[1:])) if sys.argv[1:] else main()
