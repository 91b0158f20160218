"""The calendar, exact rounding of durations, ISO 8601, and the hour that repeats."""
import os
import time
from _datetime import date, datetime, timedelta, timezone

for ordinal in range(1, date.max.toordinal(), 997):
    day = date.fromordinal(ordinal)
    assert day.toordinal() == ordinal and date.fromisocalendar(*day.isocalendar()) == day
print(repr(date(2021, 1, 3).isocalendar()), date(2000, 3, 1) - date(1900, 3, 1))
print(repr(timedelta(microseconds=2.5)), timedelta(weeks=-1.5, hours=1), timedelta.max / 7, timedelta(1) * 0.1)
print(divmod(timedelta.max, timedelta(seconds=7)), timedelta.min.total_seconds())

for text in "2024-02-29T23:59:59.123+09:00", "2024W011T0102Z", "2023-02-29", "2024-01-01T1":
    try:
        print(repr(datetime.fromisoformat(text)))
    except ValueError as error:
        print(error)

os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
time.tzset()
for stamp in 1699162200, 1699165800:
    local = datetime.fromtimestamp(stamp)
    assert local.timestamp() == stamp
    print(repr(local), local.astimezone().strftime("%H:%M %z %Z %f"))
seoul = datetime(2024, 1, 1, 9, tzinfo=timezone(timedelta(hours=9)))
assert {seoul} == {datetime(2024, 1, 1, tzinfo=timezone.utc)}

for mistake in lambda: seoul < datetime.min, lambda: datetime.max + timedelta(1), lambda: timedelta(10**9):
    try:
        mistake()
    except (TypeError, OverflowError) as error:
        print(error)
