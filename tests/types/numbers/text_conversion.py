def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


for text in ["12", " -1_000\n", "1__0", "_1", "007", "0x_ff", "١٢", "", "1.5", "9" * 4301]:
    show(lambda: int(text))
    show(lambda: int(text, 0))
for text in ["1e5", " -Infinity ", "1_0.5", "1_.5", ".5", "5.", "1e400", "1e-400", "nan(1)", "0x10", "+-1"]:
    show(lambda: float(text))
for text in ["1+2j", "(j)", "-j", "1e3-infj", "1 + 2j", "1j+1", "1__0j"]:
    show(lambda: complex(text))
for text in ["0x1.8p1", "-.8", "0x1p-1075", "0x1.0000000000001p-1075", "0x1p1024", "0x", "inf"]:
    show(lambda: float.fromhex(text).hex())
show(lambda: [1e16, 1e15, 0.0001, 0.00001, -0.0, 0.1 + 0.2, 5e-324])
show(lambda: [round(2.675, 2), round(0.5), round(1.5), round(250.0, -2), round(-0.01, 1), (0.75).as_integer_ratio()])
show(lambda: [-7.5 // 2, -7.5 % 2, 7.5 % -2, (-8) ** 0.5, (1 + 2j) ** 2, (1 + 2j) / (3 - 4j)])
show(lambda: str(10 ** 4300))
show(lambda: 10.0 ** 400)
show(lambda: 0 ** -1)
show(lambda: int(float("nan")))
show(lambda: (256).to_bytes(1))
