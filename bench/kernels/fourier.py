"""Lists of floats: a fast Fourier transform and its inverse, in place."""

import math


def transform(real: list[float], imaginary: list[float], sign: int) -> None:
    size = len(real)
    j = 0
    for i in range(1, size):
        bit = size >> 1
        while j & bit:
            j ^= bit
            bit >>= 1
        j |= bit
        if i < j:
            real[i], real[j] = real[j], real[i]
            imaginary[i], imaginary[j] = imaginary[j], imaginary[i]
    half = 1
    while half < size:
        for k in range(half):
            cosine, sine = math.cos(math.pi * k / half), sign * math.sin(math.pi * k / half)
            for a in range(k, size, 2 * half):
                b = a + half
                x = real[b] * cosine - imaginary[b] * sine
                y = real[b] * sine + imaginary[b] * cosine
                real[b] = real[a] - x
                imaginary[b] = imaginary[a] - y
                real[a] += x
                imaginary[a] += y
        half *= 2


def main() -> None:
    size = 2048
    total = 0.0
    for signal in range(150):
        real = [(n * signal % 17) / 17 for n in range(size)]
        imaginary = [0.0] * size
        transform(real, imaginary, -1)
        transform(real, imaginary, 1)
        total += real[signal] / size
    print(round(total, 6))


main()
