# Identities that tie the operators together, on values around each change of representation.
EDGES = [0, 1, 2, 7, 256, 257] + [2 ** n + d for n in (30, 53, 60, 63, 64, 90, 120, 700) for d in (-1, 0, 1)]
VALUES = EDGES + [-value for value in EDGES] + [3 ** 500, -7 ** 300]

for a in VALUES:
    assert int(str(a)) == int(hex(a), 0) == int(oct(a), 8) == int(bin(a), 2) == a
    assert int.from_bytes(a.to_bytes(a.bit_length() // 8 + 1, "little", signed=True), "little", signed=True) == a
    assert ~a == -a - 1 and a ** 3 == a * a * a
    for count in (0, 1, 29, 30, 31, 64, 200):
        assert a << count == a * 2 ** count and a >> count == a // 2 ** count
    for b in VALUES:
        assert a + b - b == a and (a & b) + (a | b) == a + b and a ^ b == (a | b) - (a & b)
        assert (a < b) == (a - b < 0)
        if b:
            quotient, remainder = divmod(a, b)
            assert (quotient, remainder) == (a // b, a % b) and quotient * b + remainder == a
            assert 0 <= remainder < b or b < remainder <= 0
            assert pow(a, 5, b) == a ** 5 % b

assert 2 ** 100 == 1267650600228229401496703205376
assert pow(3, -1, 2 ** 127 - 1) * 3 % (2 ** 127 - 1) == 1
assert (10 ** 400 + 1) / 10 ** 399 == 10.0 and 1 / 2 ** 1074 == 5e-324 and 1 / 2 ** 1075 == 0.0
assert float(2 ** 53 + 1) == 2.0 ** 53 and float(2 ** 80 + 2 ** 27 + 1) == 2.0 ** 80 + 2.0 ** 28
assert 2 ** 53 + 1 != 2.0 ** 53 and 10 ** 400 > 1e308
assert hash(2 ** 61 - 1) == 0 and hash(-1) == -2 and hash(2.0 ** 70) == hash(2 ** 70) == hash(complex(2 ** 70))
assert [round(n, -1) for n in (5, 15, 25, -25, 26)] == [0, 20, 20, -20, 30]
