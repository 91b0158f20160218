"""why(): the reason that two values are one object, or are not.

Each verdict rests on an object's origin, which the runtime knows. The source is read only to show positions.
"""

import sys
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal, NamedTuple

import _imugi

from ._constants import Compilations, Position, is_same_constant
from ._table import clip, printable
from ._values import brief, type_name, wrap

Reason = Literal["small-int", "singleton", "interned", "shared-constant", "alias",
                 "not-equal", "separate-constants", "made-at-run-time", "unknown"]

_MOST_POSITIONS_IN_TEXT = 4
_INTERNING_RULE = "only ASCII letters, digits and underscores"


@dataclass(frozen=True, repr=False)
class Explanation:
    """Whether `a is b`, and why."""

    same: bool
    reason: Reason
    explanation: str
    positions: tuple[Position, ...]

    def __repr__(self) -> str:
        verdict = f"{'One object' if self.same else 'Two objects'}: {self.reason}"
        return "\n".join([verdict, *wrap(self.explanation, 79)])


class Operand(NamedTuple):
    value: Any
    origin: str
    compilation: int

    def is_made_at_run_time(self) -> bool:
        # An interned string is taken for a constant's only if the compiler would have interned it.
        is_interned_by_hand = self.origin == "interned" and not self.compilation and _obstacle(self.value) is not None
        return self.origin == "run-time" or is_interned_by_hand


def why(a: object, b: object, /) -> Explanation:
    """Explain why `a is b` is true or false. Two objects are compared once with `==`."""
    first, second = Operand(a, *_imugi.origin(a)), Operand(b, *_imugi.origin(b))
    caller = sys._getframe().f_back
    explainer = Explainer(Compilations(), caller.f_code.co_filename if caller else "")
    if a is b:
        return explainer.one_object(first)
    try:
        are_equal = bool(a == b)
    except Exception as error:
        problem = f"They are two objects, and asking whether they are equal raised {type_name(type(error))}."
        return Explanation(False, "unknown", problem, ())
    if not are_equal:
        account = f"{brief(a)} does not equal {brief(b)}, so there is nothing to share."
        return Explanation(False, "not-equal", account, ())
    return explainer.equal_objects(first, second)


def _obstacle(text: str) -> int | None:
    """The index of the first character that keeps the compiler from interning a string."""
    return next((i for i, c in enumerate(text) if not (c.isascii() and (c.isalnum() or c == "_"))), None)


def _quoted(source: str) -> str:
    return f"`{clip(printable(source), 60)}`"


class Explainer:
    """Words one explanation, for code in the file `asked_in`."""

    def __init__(self, compilations: Compilations, asked_in: str) -> None:
        self._compilations = compilations
        self._asked_in = asked_in
        self._sentences: list[str] = []
        self._positions: list[Position] = []

    def one_object(self, operand: Operand) -> Explanation:
        value, shown = operand.value, brief(operand.value)
        reason: Reason
        match operand.origin:
            case "small-int":
                reason = "small-int"
                self._say(f"The runtime makes the ints from -5 to 256 when it starts, and gives out the same {shown} "
                          "however that value is reached.")
                self._mention_folds_into(value)
            case "singleton":
                reason = "singleton"
                self._explain_singleton(value)
            case "interned":
                reason = "interned"
                self._explain_interning(value)
            case "constant":
                reason = "shared-constant"
                self._say(f"{shown} is a constant {self._locate(operand)}. A compilation stores equal constants once, "
                          "and running the code loads that object rather than making another.")
                self._mention_folds()
                self._explain_no_wider_sharing(operand)
            case _:
                reason = "alias"
                self._say(f"{shown} was made once, at run time, and both sides refer to it. Assigning, passing and "
                          "storing a value never copy it.")
        return self._finish(True, reason)

    def equal_objects(self, first: Operand, second: Operand) -> Explanation:
        if type(first.value) is CodeType:
            self._say("They are equal code objects, and the runtime does not record how those were made.")
            return self._finish(False, "unknown")
        is_made = first.is_made_at_run_time() or second.is_made_at_run_time()
        if first.origin == second.origin == "run-time":
            self._say(f"{brief(first.value)} and {brief(second.value)} are equal, but each was made at run time, as a "
                      "new object.")
        else:
            self._say(f"They are equal. The first, {self._describe(first)}. The second, {self._describe(second)}.")
        self._mention_folds()
        first_type, second_type = type(first.value), type(second.value)
        if first_type is not second_type:
            self._say(f"One object has one type, and these are {type_name(first_type)} and {type_name(second_type)}.")
        elif not is_made and not is_same_constant(first.value, second.value):
            self._say("The compiler keeps equal constants apart when a type or the sign of a zero differs.")
        else:
            if not is_made:
                self._say("They came from separate compilations, and constants are shared only within one.")
                if "<stdin>" in {position.filename for position in self._positions}:
                    self._say("The prompt compiles each statement by itself.")
            self._explain_no_wider_sharing(second if first.origin == "interned" else first)
        return self._finish(False, "made-at-run-time" if is_made else "separate-constants")

    def _say(self, sentences: str) -> None:
        self._sentences.append(sentences)

    def _finish(self, same: bool, reason: Reason) -> Explanation:
        return Explanation(same, reason, " ".join(self._sentences), tuple(self._positions))

    def _describe(self, operand: Operand) -> str:
        if operand.compilation:
            account = f"is a constant {self._locate(operand)}"
        elif operand.origin == "interned":
            account = "is the interned string with that text"
        elif operand.origin == "run-time":
            account = "was made at run time, as a new object"
        else:
            account = "is one that the runtime makes once"
        return f"{brief(operand.value)}, {account}"

    def _locate(self, operand: Operand) -> str:
        """Completes "is a constant ..."."""
        compilation = self._compilations.find(operand.compilation)
        if compilation is None:
            return "of code whose source is no longer known"
        positions = compilation.positions_of(operand.value)
        if not positions:
            return f"of {printable(compilation.filename)}"
        self._positions += positions
        places = [printable(str(position)) for position in positions[:_MOST_POSITIONS_IN_TEXT]]
        if len(positions) > len(places):
            places.append(f"{len(positions) - len(places)} more places")
        listed = f"{', '.join(places[:-1])} and {places[-1]}" if len(places) > 1 else places[0]
        # Every statement at the prompt is line 1, so a position alone says little.
        line = f" in {_quoted(compilation.source.line(positions[0].line))}" if compilation.filename[:1] == "<" else ""
        return f"written at {listed}{line}"

    def _mention_folds(self) -> None:
        folds = {position.text: position for position in reversed(self._positions) if position.folded}
        listed = [f"{_quoted(text)} at {printable(str(folds[text]))}" for text in reversed(folds)]
        if listed:
            self._say(f"The compiler folded {' and '.join(listed[:_MOST_POSITIONS_IN_TEXT])} into this value.")

    def _mention_folds_into(self, value: object) -> None:
        """For an object that every compilation shares, and that therefore belongs to none."""
        for compilation in self._compilations.latest_of(self._asked_in):
            self._positions[:0] = [position for position in compilation.positions_of(value) if position.folded]
        self._mention_folds()

    def _explain_singleton(self, value: Any) -> None:
        kind = type(value)
        if kind not in (str, bytes, tuple):
            self._say(f"There is only one {value!r}, so `is` is the right way to test for it.")
            return
        what = f"empty {kind.__name__}" if not value else \
            "string for each single Latin-1 character" if kind is str else "bytes for each single byte"
        self._say(f"The runtime keeps one {what}, and {brief(value)} is that object.")
        self._mention_folds_into(value)

    def _explain_interning(self, text: str) -> None:
        self._say(f"{brief(text)} is interned: the runtime's table holds one string with this text.")
        if _obstacle(text) is None:
            self._say(f"The compiler interns each string constant that has {_INTERNING_RULE}, as this one does, and "
                      "sys.intern() gives the same object.")
        else:
            self._say("The compiler interns no such constant, so it was given to sys.intern() or used as a name.")
        self._mention_folds_into(text)

    def _explain_no_wider_sharing(self, operand: Operand) -> None:
        value = operand.value
        if type(value) is int and not -5 <= value <= 256:
            self._say("Only the ints from -5 to 256 are cached.")
        elif type(value) is str and (index := _obstacle(value)) is not None:
            self._say(f"The character {value[index]!r} at index {index} keeps it from being interned: the compiler "
                      f"interns constants that have {_INTERNING_RULE}.")
        elif type(value) is str:
            self._say("A string that is built at run time is not interned unless it is given to sys.intern().")
