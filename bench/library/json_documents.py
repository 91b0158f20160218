"""JSON: writing and reading records, compactly and with indentation."""

import json

records = [
    {"id": n, "name": f"customer {n} – café", "active": n % 3 == 0, "balance": n * 1.37, "referrer": None,
     "tags": [f"tag{k}" for k in range(n % 5)], "address": {"street": f"{n} High Street\n", "zip": 10_000 + n}}
    for n in range(8000)
]
for _ in range(10):
    text = json.dumps(records)
    records = json.loads(text)
print(len(text), len(json.dumps(records, indent=2, sort_keys=True)), records[-1])
