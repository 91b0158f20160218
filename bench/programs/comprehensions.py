"""Comprehensions and generator expressions: reports over a table of sales."""

from typing import NamedTuple


class Sale(NamedTuple):
    shop: str
    product: int
    day: int
    amounts: list[int]


def report(sales: list[Sale]) -> int:
    shops = {sale.shop for sale in sales}
    by_shop = {shop: [sale for sale in sales if sale.shop == shop] for shop in shops}
    totals = {shop: sum(amount for sale in rows for amount in sale.amounts) for shop, rows in by_shop.items()}
    large = [sale for sale in sales if any(amount > 90 for amount in sale.amounts)]
    grid = [[sum(s.amounts[0] for s in rows if s.day == day) for day in range(7)] for rows in by_shop.values()]
    by_day: list[int] = [max(column) for column in zip(*grid)]
    changes = [[after - before for before, after in zip(row, row[1:])] for row in grid]
    rising = sum(1 for row in changes if all(change > -150 for change in row))
    best = sorted((total, shop) for shop, total in totals.items())[-1]
    return len({sale.product for sale in large}) + sum(by_day) + rising + best[0]


def main() -> None:
    checksum = 0
    for week in range(1500):
        sales = [Sale(f"shop{n % 9}", n * week % 31, n % 7, [(n * k + week) % 97 for k in range(1, 2 + n % 5)])
                 for n in range(250)]
        checksum += report(sales)
    print(checksum)


main()
