"""Interning and folding: the program of interning.md."""

import sys
import timeit

from imugi import Explanation, why


def compare(first: str, second: str, *, at_prompt: bool) -> Explanation:
    names: dict[str, object] = {}
    lines = [f"a = {first}", f"b = {second}"]
    for source in lines if at_prompt else ["\n".join(lines)]:
        exec(compile(source, "<stdin>" if at_prompt else "<file>", "exec"), names)
    return why(names["a"], names["b"])


print(f"{'a':<12}{'b':<22}{'in a file':<26}at the prompt")
for first, second in [("257", "257"), ("'python'", "'python'"), ("'python!'", "'python!'"),
                      ("'python'", "'py' + 'thon'"), ("'python'", "'PYTHON'.lower()"),
                      ("'a' * 4096", "'a' * 4096"), ("'a' * 4097", "'a' * 4097")]:
    file, prompt = (compare(first, second, at_prompt=flag) for flag in (False, True))
    print(f"{first:<12}{second:<22}{file.same!s:<6}{file.reason:<20}{prompt.same!s:<6}{prompt.reason}")

print(compare("'python!'", "'python' + '!'", at_prompt=True))


def nanoseconds(a: str, b: str) -> float:
    return min(timeit.repeat("a == b", globals={"a": a, "b": b}, number=1000, repeat=5)) * 1e6


for length in (10, 1_000, 100_000):
    one, other = "x" * length, "x" * length
    by_characters = nanoseconds(one, other)
    by_pointer = nanoseconds(sys.intern(one), sys.intern(other))
    print(f"{length:>7} characters: {by_characters:5.0f} ns as copies, {by_pointer:3.0f} ns interned")
