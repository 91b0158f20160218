import readline

for line in ["one", "둘", "three"]:
    readline.add_history(line)
readline.replace_history_item(0, "first")
readline.remove_history_item(2)
print([readline.get_history_item(i) for i in range(4)])
readline.write_history_file("saved")
readline.append_history_file(1, "saved")
readline.clear_history()
readline.read_history_file("saved")
print(readline.get_current_history_length())
readline.set_history_length(2)
readline.write_history_file("saved")
print(open("saved", encoding="utf-8").read().split(), repr(readline.get_completer_delims()))
with open("shared", "wb") as file:
    file.write(b"a\n\nb\r\nc\rd\n")
readline.set_history_length(-1)
readline.append_history_file(1, "shared")
readline.clear_history()
readline.read_history_file("shared")
with open("shared", "rb") as file:
    print(file.read(), [readline.get_history_item(i) for i in range(1, 6)])
for action in [lambda: readline.add_history("\ud800"), lambda: readline.insert_text("\0"),
               lambda: readline.write_history_file(1), lambda: readline.get_history_item(1.5)]:
    try:
        action()
    except (ValueError, TypeError) as error:
        print(type(error).__name__)
readline.clear_history()
for action in [lambda: readline.remove_history_item(9), lambda: readline.replace_history_item(-1, ""),
               lambda: readline.set_completer(1), lambda: readline.read_history_file("absent")]:
    try:
        action()
    except OSError as error:
        print(type(error).__name__)
    except (ValueError, TypeError) as error:
        print(error)
