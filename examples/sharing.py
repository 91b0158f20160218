# Names share objects.
def double(items: list[int]) -> None:
    items[1] = 2 * items.pop()


small = 256
words = ("python", "이무기")
row = alias = [small, 0, small + 1]
print(row)
double(alias)
print(row)
del row, alias
