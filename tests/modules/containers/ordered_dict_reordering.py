"""Any mix of moves to either end, additions and removals keeps the order that a list would have."""
import random
from collections import OrderedDict

random.seed(1)
ordered, model = OrderedDict(), []
for _ in range(20000):
    key, action = random.randrange(40), random.randrange(8)
    if key not in ordered:
        ordered[key] = -key
        model.append(key)
    elif action == 0:
        assert ordered.popitem(last=False)[0] == model.pop(0)
    else:
        model.remove(key)
        if action == 1:
            del ordered[key]
        else:
            ordered.move_to_end(key, last=action == 2)
            model.insert(len(model) if action == 2 else 0, key)
    assert list(ordered.items()) == [(key, -key) for key in model]
assert list(reversed(ordered.copy())) == model[::-1]
