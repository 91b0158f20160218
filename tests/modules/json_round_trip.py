import json


def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


for text in ['{"a": [1, -2.5e3, null, true], "a\\u00e9": "\\ud83d\\ude00\\n"}', '[12345678901234567890123, NaN]',
             '"€"',
             '[1,]', '{"a" 1}', '"\\x"', '"open', '[' * 100000]:
    show(lambda: json.loads(text))
first, second = json.loads('[{"key": 1}, {"key": 2}]')
show(lambda: next(iter(first)) is next(iter(second)))
show(lambda: json.dumps({"é\n": (1, 2.5, None), 3: {"😀": False}}))
show(lambda: json.dumps({"b": {1}, "a": "é"}, sort_keys=True, ensure_ascii=False, default=list))
loop = []
loop.append(loop)
show(lambda: json.dumps(loop))
show(lambda: json.dumps({(): 1}))
