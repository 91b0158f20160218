"""Random operations on dicts, sets and lists give CPython's results, in CPython's order."""
import zlib

from properties import compare_with_cpython, outcome

# Each has the container `c`, a key `k`, a list of keys `keys`, an index `i` and a slice `s`.
OPERATIONS = {
    dict: ("c.__setitem__(k, i)", "c.setdefault(k, i)", "c[k]", "c.get(k)", "c.pop(k)", "c.pop(k, 0)", "k in c",
           "c.__delitem__(k)", "c.popitem()", "c.update(zip(keys, keys))", "c.update(dict.fromkeys(keys, i))",
           "c | dict.fromkeys(keys)", "c == c.copy()", "list(reversed(c.items()))[s]", "c.keys() & keys == set(keys)",
           "(k, i) in c.items()", "len(c.keys() - keys)", "i == 0 and c.clear()", "[c.pop(k) for k in list(c)[s]]",
           "[c.pop(k) for k in c]", "{**c, k: i}"),
    set: ("c.add(k)", "c.add(i)", "c.discard(k)", "c.remove(k)", "c.pop()", "k in c", "c.update(keys)",
          "c.update(set(keys))", "c.difference_update(keys)", "c.symmetric_difference_update(keys)", "c | set(keys)",
          "c & set(keys)", "c - set(keys)", "c ^ set(keys)", "c >= set(keys)", "c.isdisjoint(keys)", "c.copy()",
          "hash(frozenset(c))", "i == 0 and c.intersection_update(keys)", "i == 1 and c.clear()"),
    list: ("c.append(k)", "c.extend(keys)", "c.extend(iter(keys))", "c.insert(i, k)", "c.pop(i)", "c.pop()", "c[i]",
           "c.remove(k)", "c[s]", "c.__setitem__(i, k)", "c.__setitem__(s, keys)", "c.__setitem__(s, c[s][::-1])",
           "c.__delitem__(s)", "c.__delitem__(i)", "c.index(k, i)", "c.count(k)", "c.reverse()", "k in c", "c < keys",
           "c.sort(key=hash, reverse=i % 2)", "sorted(c, key=lambda k: len(repr(k)))", "c + keys", "tuple(c)[s]",
           "len(c) < 50 and c.__imul__(i % 3)", "len(c) < 50 and c.__setitem__(s, c)"),
}
FUNCTIONS = {source: eval(f"lambda c, k, keys, i, s: {source}") for group in OPERATIONS.values() for source in group}
KEY_MAKERS = (int, lambda n: n << 10, lambda n: -n * (2 ** 61 - 1), lambda n: n / 2, str, lambda n: f"\u20ac{n}",
              lambda n: (n % 5, n), lambda n: n % 2 == 0)


def cases(random):
    while True:
        container = random.choice(list(OPERATIONS))()
        makers, variety = random.sample(KEY_MAKERS, random.randint(1, 3)), random.choice((6, 40, 400))
        for _ in range(300):
            key, *keys = [random.choice(makers)(random.randrange(variety)) for _ in range(random.choice((1, 4, 30)))]
            reach = len(container) + 3
            index, start, stop = (random.randint(-reach, reach) for _ in range(3))
            part = slice(random.choice((start, None)), random.choice((stop, None)), random.choice((None, 1, -1, 2, -3)))
            source = random.choice(OPERATIONS[type(container)])
            result = outcome(FUNCTIONS[source], container, key, keys, index, part)
            yield source, key, index, part, result[:80], zlib.crc32(ascii((result, container)).encode())


compare_with_cpython(cases, 30_000)
