import csv
import io

rows = [["a,b", 'say "hi"', "two\nlines", "", None, 1.5, "한글"], [""]]
escaping = {"dialect": "excel-tab", "doublequote": False, "escapechar": "\\"}
for options in ({}, {"quoting": csv.QUOTE_NONNUMERIC}, escaping):
    text = io.StringIO(newline="")
    csv.writer(text, **options).writerows(rows)
    print(repr(text.getvalue()))
    text.seek(0)
    print(list(csv.reader(text, **options)))
for lines in (['"open'], ['"a"b'], [b"bytes"], ["x" * 200000]):
    try:
        list(csv.reader(lines, strict=True))
    except csv.Error as error:
        print(error)
