from shop import Basket, unit_price


def discount(basket: Basket) -> tuple[str, int] | None:
    free = basket.quantities.get("tea", 0) // 3
    return ("three teas for two", free * unit_price("tea")) if free else None
