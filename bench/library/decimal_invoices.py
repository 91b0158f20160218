"""decimal: pricing invoices with tax and rounding, and paying off loans."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext

CENT, TAX = Decimal("0.01"), Decimal("0.0825")

revenue, printed = Decimal(0), 0
for n in range(300_000):
    price = Decimal(f"{n % 500}.{n % 100:02}")
    net = (price * (n % 9 + 1)).quantize(CENT, rounding=ROUND_HALF_UP)
    gross = net + (net * TAX).quantize(CENT, ROUND_DOWN)
    if gross > 1000:
        gross -= round(gross / 20, 2)
    revenue += gross
    printed += len(str(gross))
print(f"{revenue:,.2f}", printed)

with localcontext() as context:
    context.prec = 40
    for loan in range(1, 1000):
        balance, rate = Decimal(loan * 1000), Decimal(loan % 9 + 1) / 1200
        payment = balance * rate / (1 - (1 + rate) ** -360)
        for _ in range(360):
            balance += balance * rate - payment
    print(abs(balance) < CENT, payment)
