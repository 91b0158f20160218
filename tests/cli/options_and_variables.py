import os
import py_compile

from processes import run, write


def show(*arguments, status=0, **variables):
    done = run(*arguments, status=status, **variables)
    print(*arguments, variables, "->", ascii(done.stdout.replace(os.getcwd(), ".")), done.stderr.splitlines()[-1:])


write("flags.py", """
    import os, sys
    names = "optimize no_user_site no_site ignore_environment bytes_warning isolated dev_mode utf8_mode safe_path debug"
    print({name: value for name in names.split() if (value := getattr(sys.flags, name))}, sys.warnoptions,
          [entry for entry in sys.path if entry.startswith(os.getcwd())], sys.stdout.write_through)
""")
for options in "-d -O -OO -I -E -s -S -P -u -b -bb -Wignore -Xdev -Xutf8 -Xjit=off -sOWerror".split():
    show(options, "flags.py", PYTHONPATH="extra")
for name, value in dict(OPTIMIZE="2", NOUSERSITE="1", SAFEPATH="1", UNBUFFERED="1", WARNINGS="ignore,error::Warning",
                        DEVMODE="1", DEBUG="1", UTF8="1").items():
    show("flags.py", **{"PYTHON" + name: value})
show("-E", "flags.py", PYTHONOPTIMIZE="2")

show("-OO", "-c", "'Words.'; assert False; print(__doc__, __debug__)")
show("-bb", "-c", "str(b'')", status=1)
write("skipped.py", "not Python\nimport sys; print(sys._getframe().f_lineno)")
show("-x", "skipped.py")
show(py_compile.compile("flags.py", "compiled.pyc"))
show("-c", "print(hash('tea'))", PYTHONHASHSEED="7")
show("-c", "print('\\ud55c\\xe9')", PYTHONIOENCODING="ascii:xmlcharrefreplace")
show("-c", "breakpoint('tea')", PYTHONBREAKPOINT="print")
show("-X", "int_max_str_digits=700", "-c", "str(10 ** 700)", status=1)
show("-X", "no_debug_ranges", "-c", "print(list((lambda: a.b).__code__.co_positions()))")
show("-X", "warn_default_encoding", "-Werror", "-c", "open('flags.py')", status=1)
ENCODINGS = "import os, sys; print(sys.flags.utf8_mode, sys.stdout.encoding, os.getenv('LC_CTYPE'), sys.argv[1:])"
show("-c", ENCODINGS, "한글", LC_ALL="C", LC_CTYPE="C")
show("-c", ENCODINGS, LC_ALL="", LC_CTYPE="C")
show("-Xutf8=0", "-c", ENCODINGS, LC_ALL="C", LC_CTYPE="C")

write("tea.py", "import colorsys")
run("-X", "pycache_prefix=caches", "-c", "import tea")
assert os.listdir("caches" + os.getcwd())[0].startswith("tea.") and not os.path.exists("__pycache__")
assert "import 'tea' # " in run("-v", "-c", "import tea").stderr
times = [line.split("|") for line in run("-X", "importtime", "-c", "import tea").stderr.splitlines()]
assert [row[2] for row in times[-2:]] == ["   colorsys", " tea"] and int(times[-1][1]) >= int(times[-2][1])
assert all(option in run("-h").stdout for option in "-O -I -E -s -P -u -b -W -X -x -v".split())
assert run("-V").stdout.startswith("Python 3.11.")
for refused in ["-Xutf8=2"], ["-Xint_max_str_digits=5"]:
    assert "Fatal Python error" in run(*refused, "-c", "", status=1).stderr
assert "Argument expected for the -c option" in run("-c", status=2).stderr
