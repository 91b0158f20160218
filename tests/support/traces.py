"""For tests of `-m imugi trace`: runs it, and reads the recording out of the page."""

import json
import re

from processes import run, write


def trace(source, *options, status=0, page="page.html"):
    write("program.py", source)
    return run("-m", "imugi", "trace", "program.py", "-o", page, *options, status=status)


def recording(page="page.html"):
    with open(page, encoding="utf-8") as file:
        return json.loads(re.search(r'type="application/json">(.*?)</script>', file.read())[1])
