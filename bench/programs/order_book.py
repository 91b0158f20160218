"""Business logic: dataclasses, enums, `match`, properties and keyword arguments."""

from collections import defaultdict, deque
from dataclasses import dataclass
from enum import Enum


class Side(Enum):
    BUY = 1
    SELL = -1


@dataclass
class Order:
    owner: str
    side: Side
    price: int
    quantity: int

    @property
    def is_filled(self) -> bool:
        return self.quantity == 0


@dataclass(frozen=True)
class Cancel:
    price: int


class Book:
    def __init__(self) -> None:
        self.waiting: dict[int, deque[Order]] = defaultdict(deque)
        self.balances: dict[str, int] = defaultdict(int)

    def trade(self, order: Order, against: Order) -> None:
        quantity = min(order.quantity, against.quantity)
        for party in (order, against):
            party.quantity -= quantity
            self.balances[party.owner] -= party.side.value * quantity * party.price

    def handle(self, message: Order | Cancel) -> None:
        match message:
            case Cancel(price):
                self.waiting.pop(price, None)
            case Order(side=side, price=price):
                queue = self.waiting[price]
                while queue and queue[0].side is not side and not message.is_filled:
                    self.trade(message, against=queue[0])
                    if queue[0].is_filled:
                        queue.popleft()
                if not message.is_filled:
                    queue.append(message)


def main() -> None:
    book, seed = Book(), 1
    for _ in range(180_000):
        seed = seed * 48271 % 2147483647
        side = Side.BUY if seed & 64 else Side.SELL
        order = Order(owner=f"trader{seed % 7}", side=side, price=90 + seed % 23, quantity=1 + seed % 50)
        book.handle(Cancel(order.price) if seed % 101 == 0 else order)
    print(sorted(book.balances.items()))


main()
