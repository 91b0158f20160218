import os  # noqa: F401
import time  # noqa: F401

from transcript import transcribe

transcribe(r"""
os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"; time.tzset()
time.tzname, time.timezone, time.altzone, time.daylight, time.gmtime(-0.5), time.ctime(0)
t = time.localtime(1_000_000_000)
t, t.tm_zone, time.mktime(t), time.strftime("%Y-%m-%d %H:%M %Z \u20ac", t), time.asctime(t), time.strptime("2020", "%Y")
time.strftime("", (2000, 13, 1, 0, 0, 0, 0, 1, 0))
time.gmtime(1e100)
time.sleep(-1)
time.sleep("1")
time.get_clock_info("monotonic").monotonic
""")
