"""holders(): the references that keep an object alive, each written as the expression that follows it."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import AsyncGeneratorType, CodeType, CoroutineType, GeneratorType
from typing import Any, Literal, NamedTuple

import _imugi

from ._layout import PERMANENT_REFCOUNT
from ._table import printable, table
from ._values import brief, counted, type_name

Kind = Literal["global", "local", "closure", "attribute", "item", "key", "member", "internal"]

_ROWS_IN_REPR = 40
_LONGEST_PATH = 300
_FRAME_ATTRIBUTES: dict[type, str] = {GeneratorType: ".gi_frame", CoroutineType: ".cr_frame",
                                      AsyncGeneratorType: ".ag_frame"}


class Reference(NamedTuple):
    path: str  # The shortest from a root. What no expression can say is in angle brackets.
    kind: Kind
    note: str  # About the root, and any closure on the way.
    reachable: bool  # False if it belongs to a cycle that the collector will free.


@dataclass(frozen=True, repr=False)
class Holders:
    """The references to one object, nearest to a root first. It keeps none of the objects alive."""

    subject: str
    refcount: int  # Without the references of the call itself.
    references: tuple[Reference, ...]

    @property
    def unaccounted(self) -> int:
        """References from the runtime's own tables, from native code, or from an expression that is being evaluated."""
        return self.refcount - len(self.references)

    @property
    def path(self) -> str | None:
        """The shortest path from a root, or None if no root leads to the object."""
        return next((reference.path for reference in self.references if reference.reachable), None)

    def __iter__(self) -> Iterator[Reference]:
        return iter(self.references)

    def __len__(self) -> int:
        return len(self.references)

    def __repr__(self) -> str:
        is_permanent = self.refcount > PERMANENT_REFCOUNT
        lines = [f"{self.subject} has {counted(len(self) if is_permanent else self.refcount, 'reference')}"]
        if self.references:
            lines.append(table(("", row.path, row.kind, row.note) for row in self.references[:_ROWS_IN_REPR]))
        if len(self) > _ROWS_IN_REPR:
            lines.append(f"  and {len(self) - _ROWS_IN_REPR:,} more, in .references")
        if is_permanent:
            lines.append("The runtime made it when it started, and it never dies.")
        elif self.unaccounted:
            lines.append(f"  and {self.unaccounted:,} from the runtime, native code or an expression in progress")
        if self.path is not None:
            lines.append(f"Shortest path from a root: {self.path}")
        elif not self.unaccounted:
            lines.append("No root leads to it, so the next collection frees it." if self.references else
                         "Nothing else holds it, so it is freed when this call ends.")
        return "\n".join(lines)


def holders(x: object, /) -> Holders:
    """Find every reference to an object, and how each is reached from a variable or a module."""
    refcount, steps, references = _imugi.holders(x)
    caller = sys._getframe().f_back
    namer = _Namer(caller.f_globals.get("__name__") if caller else None)
    paths: list[_Path] = []
    for previous, kind, key, reached, place in steps:
        paths.append(namer.root(kind, key, reached, place) if previous is None else
                     _extend(paths[previous], kind, key, reached))
    found = [Reference(path.text, path.kind, "; ".join(filter(None, (path.note, path.closure))), path.reachable)
             for path in map(paths.__getitem__, references)]
    return Holders(brief(x), refcount, tuple(found))


class _Path(NamedTuple):
    """The way to one object, and what the next step needs to know about it."""

    text: str
    kind: Kind
    reached: type
    note: str = ""
    reachable: bool = True
    closure: str = ""  # About the last closure on the way.
    prefix: str | None = None  # For a namespace: what goes before a name in it.
    names_are: Kind = "attribute"
    closure_of: CodeType | None = None
    is_variable: bool = False  # A cell that is written as the variable it stands for.


class _Namer:
    def __init__(self, asking_module: object) -> None:
        self._asking_module = asking_module

    def root(self, kind: str, key: Any, reached: type, place: tuple[CodeType, int, dict[str, Any]] | None) -> _Path:
        if place is None:
            return self._module(key) if kind == "module" else self._nameless(kind, key, reached)
        code, line, namespace = place
        where = f"{code.co_qualname}{'' if code.co_name[:1] == '<' else '()'} at {code.co_filename}:{line}"
        match kind:
            case "globals":
                return self._module(dict.get(namespace, "__name__"))
            case "locals":
                return _Path("locals()", "internal", reached, f"in {where}", prefix="", names_are="local")
            case "frame":
                return _Path(f"<{key} of {code.co_qualname}>", "internal", reached, f"running {where}")
        return _Path(key, "local", reached, f"in {where}", is_variable=kind == "cell")

    def _module(self, name: object) -> _Path:
        if type(name) is not str:
            return _Path("globals()", "internal", dict, "in code given to exec()", prefix="", names_are="global")
        if type(self._asking_module) is str and name == self._asking_module:
            return _Path("globals()", "internal", dict, prefix="", names_are="global")
        return _Path(f"{name}.__dict__", "internal", dict, prefix=f"{name}.", names_are="global")

    def _nameless(self, kind: str, key: Any, reached: type) -> _Path:
        if kind == "runtime":
            return _Path(f"<{key}>", "internal", reached, "held by the runtime")
        if kind == "native":
            return _Path(f"<{type_name(reached)}>", "internal", reached, "held by native code or a running statement")
        text = "<itself>" if kind == "itself" else f"<{type_name(reached)}>"
        return _Path(text, "internal", reached, "in an unreachable cycle", reachable=False)


def _extend(path: _Path, kind: str, key: Any, reached: type) -> _Path:
    def to(text: str, kind: Kind, closure: str = "", **more: Any) -> _Path:
        if len(text) > _LONGEST_PATH:
            text = f"{text[:_LONGEST_PATH // 3]}<...>{text[-_LONGEST_PATH // 2:]}"
        return _Path(printable(text), kind, reached, path.note, path.reachable, closure or path.closure, **more)

    match kind:
        case "item" if path.prefix is not None and type(key) is str and key.isidentifier():
            return to(path.prefix + key, path.names_are)
        case "item" if path.closure_of is not None and key < len(path.closure_of.co_freevars):
            variable = f"closure variable {path.closure_of.co_freevars[key]} of {path.closure_of.co_qualname}"
            return to(f"{path.text}[{key}]", "item", variable)
        case "item":
            return to(f"{path.text}[{brief(key)}]", "item")
        case "attribute":
            return to(f"{path.text}.{key}", "attribute")
        case "namespace":
            return to(f"{path.text}.__dict__", "attribute", prefix=f"{path.text}.")
        case "closure":
            return to(f"{path.text}.__closure__", "attribute", closure_of=key)
        case "contents":
            return to(path.text, "local") if path.is_variable else to(f"{path.text}.cell_contents", "closure")
        case "local" | "cell":
            return to(f"{path.text}{_FRAME_ATTRIBUTES.get(path.reached, '')}.f_locals[{key!r}]", "local",
                      is_variable=kind == "cell")
        case "key":
            return to(f"<key in {path.text}>", "key")
        case "member":
            return to(f"<member of {path.text}>", "member")
    return to(f"<{type_name(reached)} inside {path.text}>", "internal")
