"""Bytes: packing records, framing them with checksums, and Base64."""

import base64
import binascii
import io
import struct

RECORD = struct.Struct("<IHd8s")

stream = io.BytesIO()
for n in range(200_000):
    payload = RECORD.pack(n, n % 60_000, n / 8, b"id%d" % (n % 1000))
    stream.write(struct.pack(">I", binascii.crc32(payload)) + payload)

data = memoryview(base64.decodebytes(base64.encodebytes(stream.getvalue())))
total, labels = 0.0, set()
for offset in range(0, len(data), 4 + RECORD.size):
    record = data[offset + 4:offset + 4 + RECORD.size]
    if int.from_bytes(data[offset:offset + 4], "big") == binascii.crc32(record):
        _, port, weight, label = RECORD.unpack(record)
        total += port + weight
        labels.add(label.rstrip(b"\0").decode())
print(total, len(labels))
