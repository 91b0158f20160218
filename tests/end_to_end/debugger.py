import os

from processes import run, write

write("shop.py", """
    def price(count):
        unit = 3
        total = unit * count
        return total

    for count in range(5000):
        last = price(count)
    print("last", last)
""")
commands = """break price, count == 4998
continue
next
p unit, count
!unit = 10
step
return
clear 1
tbreak 4
continue
jump 2
until 4
p total
up
continue
quit
"""
print(run("-m", "pdb", "shop.py", text=commands).stdout.replace(os.getcwd(), ""))

write("paused.py", """
    secret = 6
    breakpoint()
    print(secret * 7)
    1 / 0
""")
print(run("paused.py", text="secret += 1\nnext\nnext\ncontinue\n", status=1).stdout.replace(os.getcwd(), ""))
