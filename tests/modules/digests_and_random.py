import hashlib
import random

# Every length around the block boundaries, fed in two parts, folded into one checksum.
for name in sorted(hashlib.algorithms_guaranteed):
    total = hashlib.md5()
    for size in range(300):
        hasher = hashlib.new(name, bytes(range(size // 3)))
        hasher.update(b"x" * (size - size // 3))
        total.update(hasher.digest(200) if name.startswith("shake") else hasher.digest())
    print(name, total.hexdigest())
print(hashlib.blake2s(b"data", digest_size=8, key=b"key", salt=b"salt", last_node=True).hexdigest())

for seed in (0, 2 ** 100, "text"):
    source = random.Random(seed)
    print(source.random(), source.getrandbits(100), [source.randrange(1000) for _ in range(700)][-3:])
