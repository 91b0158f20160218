"""Names, objects and reference counts: the program of names_and_objects.md."""

import gc

from imugi import layout, why

a = [1, 2]
b = a
b.append(3)
print(a)
print(why(a, b))

print("a and b:", layout(a).refcount)
box = [a, a]
print("and twice in a list:", layout(a).refcount)
del b, box
print("a alone:", layout(a).refcount)


class Noisy:
    friend: object = None

    def __del__(self) -> None:
        print("freed")


first = second = Noisy()
del first
print("one name is left")
del second
print("no name is left")

lonely = Noisy()
lonely.friend = lonely
del lonely
print("no name is left")
gc.collect()
