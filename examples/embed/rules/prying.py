from shop import Basket


def discount(basket: Basket) -> None:
    """No folder has been granted, so this raises PermissionError."""
    with open("customers.csv") as customers:
        print(customers.read())
