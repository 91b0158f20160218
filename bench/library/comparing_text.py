"""Pure-Python library code: difflib, pprint and copy."""

import copy
import difflib
import pprint

settings = {f"service{n}": {"port": 8000 + n, "hosts": [f"node{n * k % 31}" for k in range(n % 9)], "on": n % 2 == 0}
            for n in range(1500)}
changed = copy.deepcopy(settings)
for n in range(0, 1500, 7):
    changed[f"service{n}"]["port"] = n

before, after = (pprint.pformat(version, width=60).splitlines() for version in (settings, changed))
print(len(list(difflib.unified_diff(before, after))), len(list(difflib.ndiff(before[:1500], after[:1500]))))
print(difflib.get_close_matches("servise123", list(settings)))
