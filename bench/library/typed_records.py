"""dataclasses, enum and typing: defining record classes, inspecting their types and using them."""

import dataclasses
import enum
import typing
from dataclasses import dataclass, field


class Status(enum.Enum):
    OPEN = 1
    PAID = 2
    SENT = 3


@dataclass(frozen=True, order=True)
class Line:
    product: str
    quantity: int = 1


@dataclass
class Order:
    number: int
    status: Status = Status.OPEN
    lines: list[Line] = field(default_factory=list)
    note: "str | None" = None


@typing.runtime_checkable
class Numbered(typing.Protocol):
    number: int


kinds = 0
for n in range(400):
    fields: list[typing.Any] = [("key", "int"), ("tags", "list[str] | None"), (f"x{n}", float)]
    record = dataclasses.make_dataclass(f"Row{n}", fields)
    kinds += sum(len(typing.get_args(hint)) for hint in typing.get_type_hints(record).values())

orders = [Order(n, Status(n % 3 + 1), sorted(Line(f"item{n * k % 31}", k) for k in range(4))) for n in range(15_000)]
paid = [dataclasses.replace(order, status=Status.PAID) for order in orders if isinstance(order, Numbered)]
print(kinds, sum(a == b for a, b in zip(orders, paid)), len({line for order in paid for line in order.lines}))
print(sum(len(dataclasses.asdict(order)["lines"]) + len(repr(order)) for order in orders))
