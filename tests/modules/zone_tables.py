"""The native searches of a zone agree with the library's own, on both sides of each change of offset."""
import io
import struct
import zoneinfo
from datetime import datetime, timedelta
from zoneinfo import _zoneinfo as library

CHANGES = [86400, 10 * 86400, 20 * 86400, 30 * 86400]
header = b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, len(CHANGES), 2, 8)
data = header + struct.pack(">4l4BlbblbB", *CHANGES, 1, 0, 1, 0, 3600, 0, 0, 7200, 1, 4) + b"STD\0DST\0"
native, plain = (kind.from_file(io.BytesIO(data)) for kind in (zoneinfo.ZoneInfo, library.ZoneInfo))
assert type(native) is not type(plain)


def describe(moment):
    return moment.isoformat(), moment.fold, moment.dst(), moment.tzname()


for change in CHANGES:
    for stamp in range(change - 10800, change + 10800, 900):
        assert describe(datetime.fromtimestamp(stamp, native)) == describe(datetime.fromtimestamp(stamp, plain))
        for fold in 0, 1:
            wall = (datetime(1970, 1, 1) + timedelta(seconds=stamp)).replace(fold=fold)
            assert describe(wall.replace(tzinfo=native)) == describe(wall.replace(tzinfo=plain))
