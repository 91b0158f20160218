"""Pickle: saving and loading a cache of sessions, as plain data and as instances."""

import pickle


class Visit:
    def __init__(self, page: str, seconds: float) -> None:
        self.page = page
        self.seconds = seconds


plain = [{"user": n, "name": f"user{n}", "roles": ["reader", "editor"][:n % 3], "score": n / 7, "token": bytes(16),
          "position": (n % 90, n % 180), "active": n % 2 == 0} for n in range(2000)]
visits = {n: [Visit(f"/page/{n * k % 97}", k / 3) for k in range(5)] for n in range(400)}

size = 0
for _ in range(120):
    for value in (plain, visits):
        saved = pickle.dumps(value)
        size += len(pickle.loads(saved))
    size += sum(len(pickle.loads(pickle.dumps(entry))) for entry in plain[:500])
print(size, pickle.loads(saved)[399][4].page)
