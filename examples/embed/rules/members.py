from decimal import ROUND_HALF_UP, Decimal

from shop import Basket


def discount(basket: Basket) -> tuple[str, int] | None:
    if not basket.is_member:
        return None
    return "5% for members", int((basket.subtotal() * Decimal("0.05")).to_integral(ROUND_HALF_UP))
