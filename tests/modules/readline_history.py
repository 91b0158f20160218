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
for action in [lambda: readline.remove_history_item(9), lambda: readline.replace_history_item(-1, ""),
               lambda: readline.set_completer(1), lambda: readline.read_history_file("absent")]:
    try:
        action()
    except OSError as error:
        print(type(error).__name__)
    except (ValueError, TypeError) as error:
        print(error)
