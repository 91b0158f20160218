"""Checks that static libraries define no writable data: all state belongs to an interpreter.

Usage: writable_globals.py LIBRARY...
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator

# .data.rel.ro holds constants with addresses in them, and is read-only once the program is loaded.
WRITABLE_SECTION = re.compile(r"\.(data|bss|tdata|tbss)(?!\.rel\.ro)(\.|$)|\*COM\*")
# The compiler's own pointers to the routines and types of C++ exception handling.
COMPILER_PREFIX = "DW.ref."
# It stands in for an argument that Expat does not pass, and is null between calls.
EXCUSED = "xml::AllocatingScope::heap_of_call"


def writable_symbols(library: str) -> Iterator[str]:
    command = ["nm", "--format=sysv", "--demangle", "--defined-only", "--print-file-name", library]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    for line in listing.splitlines():
        name, *columns = (column.strip() for column in line.rsplit("|", 6))
        if columns and WRITABLE_SECTION.match(columns[-1]) and COMPILER_PREFIX not in name and EXCUSED not in name:
            yield f"{name} is writable ({columns[-1]})"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit("\n".join(symbol for library in sys.argv[1:] for symbol in writable_symbols(library)) or None)
