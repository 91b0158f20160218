from shop import Basket


def discount(basket: Basket) -> tuple[str, int]:
    """A mistake: an odd subtotal never reaches zero. The limit on steps ends it."""
    rest, coins = basket.subtotal(), 0
    while rest != 0:
        rest, coins = rest - 2, coins + 1
    return "a cent for each coin", coins
