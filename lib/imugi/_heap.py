"""heap(): the live objects by type, and the change between two moments."""

import marshal
from typing import NamedTuple

import _imugi

from ._table import table
from ._values import counted, type_name

_ROWS_IN_REPR = 20


class Usage(NamedTuple):
    count: int  # type: ignore[assignment]  # It hides tuple.count.
    bytes: int

    def minus(self, other: "Usage") -> "Usage":
        return Usage(self.count - other.count, self.bytes - other.bytes)


_NOTHING = Usage(0, 0)


class Snapshot:
    """The heap at one moment or, as `later - earlier`, the change between two. It keeps no object or class alive."""

    # A census skips snapshots and what only they hold, so the figures are packed into one object.
    __slots__ = ("_packed",)

    def __init__(self, types: dict[str, Usage], duplicates: Usage | None, is_change: bool = False) -> None:
        rows = sorted(((name, *usage) for name, usage in types.items() if any(usage)),
                      key=lambda row: (-abs(row[2]), row[0]))
        self._packed = marshal.dumps((rows, duplicates and tuple(duplicates), is_change))

    @property
    def types(self) -> dict[str, Usage]:
        """By the type's name, with the most bytes first."""
        return {name: Usage(*usage) for name, *usage in marshal.loads(self._packed)[0]}

    @property
    def total(self) -> Usage:
        usages = self.types.values()
        return Usage(sum(usage.count for usage in usages), sum(usage.bytes for usage in usages))

    @property
    def duplicate_strings(self) -> Usage | None:
        """The strings that interning would do away with: all but one of each text."""
        duplicates = marshal.loads(self._packed)[1]
        return Usage(*duplicates) if duplicates else None

    def __getitem__(self, kind: type | str) -> Usage:
        return self.types.get(kind if isinstance(kind, str) else type_name(kind), _NOTHING)

    __iter__ = None  # With only __getitem__, iteration would try 0, 1, 2 and so on.

    def __sub__(self, earlier: "Snapshot") -> "Snapshot":
        if not isinstance(earlier, Snapshot):
            return NotImplemented
        now, before = self.types, earlier.types
        changes = {name: now.get(name, _NOTHING).minus(before.get(name, _NOTHING)) for name in now | before}
        duplicates, earlier_duplicates = self.duplicate_strings, earlier.duplicate_strings
        return Snapshot(changes, duplicates and earlier_duplicates and duplicates.minus(earlier_duplicates), True)

    def table(self, rows: int | None = None) -> str:
        """The types with the most bytes, or all of them."""
        is_change = marshal.loads(self._packed)[2]
        usages = list(self.types.items())
        if rest := [] if rows is None else [usage for _, usage in usages[rows:]]:
            usages[rows:] = [(counted(len(rest), "other type"), Usage(*map(sum, zip(*rest))))]
        form = "+," if is_change else ","
        text = table([(name, format(count, form), format(size, form))
                      for name, (count, size) in [*usages, ("total", self.total)]],
                     header=("type", "objects", "bytes"), align="<>>")
        duplicates = self.duplicate_strings
        if duplicates and duplicates.count > 0:
            text += (f"\nInterning {counted(duplicates.count, ('new ' if is_change else '') + 'duplicate string')} "
                     f"would save {counted(duplicates.bytes, 'byte')}.")
        return text

    def __repr__(self) -> str:
        return self.table(_ROWS_IN_REPR)


def heap(*, compare_strings: bool = True) -> Snapshot:
    """Count the live objects and their bytes. Garbage that the collector has not yet found counts too."""
    rows, duplicates = _imugi.census(Snapshot, compare_strings)
    types: dict[str, Usage] = {}
    for kind, count, size in rows:
        name = type_name(kind)
        namesakes = types.get(name, _NOTHING)
        types[name] = Usage(namesakes.count + count, namesakes.bytes + size)
    return Snapshot(types, Usage(*duplicates) if duplicates else None)
