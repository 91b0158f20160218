"""Integer kernels over bytes: checksums, a block cipher's rounds, and Huffman coding with a bit reader."""

import heapq

MASK = 0xFFFFFFFF


def crc(data: bytes) -> int:
    table = []
    for value in range(256):
        for _ in range(8):
            value = value >> 1 ^ (0xEDB88320 if value & 1 else 0)
        table.append(value)
    state = MASK
    for byte in data:
        state = table[(state ^ byte) & 0xFF] ^ state >> 8
    return state ^ MASK


def scramble(left: int, right: int, key: list[int]) -> tuple[int, int]:
    total = 0
    for _ in range(16):
        left = (left + (((right << 4 ^ right >> 5) + right) ^ (total + key[total & 3]))) & MASK
        total = (total + 0x9E3779B9) & MASK
        right = (right + (((left << 4 ^ left >> 5) + left) ^ (total + key[total >> 11 & 3]))) & MASK
    return left, right


class BitReader:
    def __init__(self, data: bytearray) -> None:
        self.data = data
        self.position = 0

    def bit(self) -> int:
        value = self.data[self.position >> 3] >> (7 - self.position % 8) & 1
        self.position += 1
        return value


def code_book(data: bytes) -> dict[int, tuple[int, int]]:
    heap = [(data.count(byte), [(byte, 0, 0)]) for byte in sorted(set(data))]
    heapq.heapify(heap)
    while len(heap) > 1:
        pair = heapq.heappop(heap), heapq.heappop(heap)
        merged = [(byte, code | bit << size, size + 1) for bit in (0, 1) for byte, code, size in pair[bit][1]]
        heapq.heappush(heap, (pair[0][0] + pair[1][0], merged))
    return {byte: (code, size) for byte, code, size in heap[0][1]}


def round_trip(data: bytes) -> bytes:
    book = code_book(data)
    packed, waiting, count = bytearray(), 0, 0
    for byte in data:
        code, size = book[byte]
        waiting = waiting << size | code
        count += size
        while count >= 8:
            count -= 8
            packed.append(waiting >> count)
            waiting &= (1 << count) - 1
    packed.append(waiting << (8 - count))
    symbols = {code | 1 << size: byte for byte, (code, size) in book.items()}
    reader, unpacked = BitReader(packed), bytearray()
    while len(unpacked) < len(data):
        code = 1
        while code not in symbols:
            code = code * 2 + reader.bit()
        unpacked.append(symbols[code])
    return bytes(unpacked)


def main() -> None:
    text = bytes(97 + n * n % 251 % 26 for n in range(400_000))
    print(crc(round_trip(text)), crc(text * 3))
    print(sum(scramble(n, n * 31, [11, 22, 33, 44])[0] for n in range(40_000)))


main()
