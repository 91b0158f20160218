"""The constants of ncurses 6."""

from _libffi import load, read

from ._library import ERR, OK, lib

_STYLES = """STANDOUT UNDERLINE REVERSE BLINK DIM BOLD ALTCHARSET INVIS PROTECT HORIZONTAL LEFT LOW RIGHT TOP VERTICAL
    ITALIC""".split()
_COLORS = "BLACK RED GREEN YELLOW BLUE MAGENTA CYAN WHITE".split()
_BUTTON_EVENTS = "RELEASED PRESSED CLICKED DOUBLE_CLICKED TRIPLE_CLICKED".split()
_FIRST_KEY, _LAST_KEY = 257, 511
# By the letter for each on a VT100. A name of B and S says which sides, clockwise from the top, have a line.
_LINE_DRAWING = {
    "l": "ULCORNER BSSB", "m": "LLCORNER SSBB", "k": "URCORNER BBSS", "j": "LRCORNER SBBS", "t": "LTEE SSSB",
    "u": "RTEE SBSS", "v": "BTEE SSBS", "w": "TTEE BSSS", "q": "HLINE BSBS", "x": "VLINE SBSB", "n": "PLUS SSSS",
    "o": "S1", "p": "S3", "r": "S7", "s": "S9", "`": "DIAMOND", "a": "CKBOARD", "f": "DEGREE", "g": "PLMINUS",
    "~": "BULLET", ",": "LARROW", "+": "RARROW", ".": "DARROW", "-": "UARROW", "h": "BOARD", "i": "LANTERN",
    "0": "BLOCK", "y": "LEQUAL", "z": "GEQUAL", "{": "PI", "|": "NEQUAL", "}": "STERLING",
}


def fixed_constants() -> dict[str, int]:
    keys = {read(name).decode(): key for key in range(_FIRST_KEY, _LAST_KEY) if (name := lib.keyname(key))}
    return {
        "ERR": ERR, "OK": OK, "A_NORMAL": 0, "A_CHARTEXT": 0xff, "A_COLOR": 0xff00, "A_ATTRIBUTES": 0xffffff00,
        **{"A_" + name: 1 << bit for bit, name in enumerate(_STYLES, 16)},
        **{"COLOR_" + name: number for number, name in enumerate(_COLORS)},
        **{f"BUTTON{button + 1}_{event}": 1 << button * 5 + bit
           for button in range(5) for bit, event in enumerate(_BUTTON_EVENTS)},
        "BUTTON_CTRL": 1 << 25, "BUTTON_SHIFT": 1 << 26, "BUTTON_ALT": 1 << 27,
        "REPORT_MOUSE_POSITION": 1 << 28, "ALL_MOUSE_EVENTS": (1 << 28) - 1,
        **{name.replace("(", "").replace(")", ""): key for name, key in keys.items() if name.startswith("KEY_")},
        "KEY_MIN": _FIRST_KEY, "KEY_MAX": _LAST_KEY,
    }


def line_drawing_constants() -> dict[str, int]:
    """These depend on the terminal, so they exist only after initscr()."""
    table = lib.address("acs_map")
    return {"ACS_" + name: load(table + 4 * ord(letter), "I")
            for letter, names in _LINE_DRAWING.items() for name in names.split()}
