# Names share objects.
small = 256
big = small + 1
row = [small, big, "python"]
alias = row


def change(items: list[object]) -> None:
    items.append("이무기" * len(items))
    items[1] = 2.5


del big
change(alias)
print(row)
del row, alias
