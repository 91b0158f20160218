import cmath
import math


def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__ + ":", ascii(str(error)))


show(lambda: [math.factorial(25), math.comb(100, 50), math.perm(10, 3), math.isqrt(10 ** 41), math.lcm(4, 6, 10)])
show(lambda: [math.fsum([1e100, 1, -1e100, 1e-100]), math.hypot(3, 4, 12), math.gamma(6), math.log2(2 ** 2000)])
show(lambda: [math.floor(-2.5), math.ceil(1e20), math.frexp(8), math.ulp(1), math.prod(range(1, 6))])
for action in [lambda: math.sqrt(-1), lambda: math.log(0), lambda: math.exp(1000), lambda: math.pow(0, -1),
               lambda: cmath.log(0), lambda: cmath.exp(1000), lambda: cmath.sqrt(complex(-4, -0.0))]:
    show(action)
