"""copy and pprint: deriving variants of a nested configuration, and laying them out."""

import copy
import pprint
from typing import Any


class Limits:
    def __init__(self, retries: int) -> None:
        self.retries = retries
        self.delays = [2 ** n for n in range(retries)]

    def __repr__(self) -> str:
        return f"Limits({self.retries})"


base: dict[str, Any] = {
    f"service{n}": {"hosts": [f"node{n}-{k}.example.org" for k in range(4)], "ports": (80, 443),
                    "limits": Limits(n % 5), "labels": {"tier": n % 3, "public": n % 2 == 0, "weight": n / 8}}
    for n in range(30)
}

size = 0
for n in range(600):
    variant = copy.deepcopy(base)
    variant[f"service{n % 30}"]["limits"] = copy.copy(base["service4"]["limits"])
    if n % 4 == 0:
        size += len(pprint.pformat(variant, width=60 + n % 40))
print(size)
