"""Checks that each layer includes only from itself and the layers before it.

Usage: layers.py SRC LAYER...   (lowest layer first)
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)[">]', re.MULTILINE)


def faults(source: Path, layers: list[str]) -> Iterator[str]:
    for path in sorted(source.rglob("*")):
        if path.suffix not in (".h", ".cpp", ".inc"):
            continue
        layer = path.relative_to(source).parts[0]
        if layer not in layers:
            yield f"{path}: {layer} is not a layer"
            continue
        for quote, header in INCLUDE.findall(path.read_text("utf-8")):
            target = header.split("/")[0]
            if target in layers[layers.index(layer) + 1:]:
                yield f"{path}: {layer} includes {header} from a later layer"
            elif quote == '"' and (target not in layers or ".." in header):
                yield f'{path}: "{header}" is not written as "layer/file.h"'


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]), sys.argv[2:])) or None)
