"""datetime: parsing timestamps, moving them between zones, and bucketing them by week."""

from collections import Counter
from datetime import date, datetime, timedelta, timezone

SEOUL = timezone(timedelta(hours=9))
start = datetime(2020, 1, 1, tzinfo=timezone.utc)

stamps = [(start + timedelta(minutes=n * 37, seconds=n % 60)).isoformat() for n in range(120_000)]
moments = sorted((datetime.fromisoformat(stamp).astimezone(SEOUL) for stamp in stamps), reverse=True)
weeks = Counter(moment.isocalendar()[:2] for moment in moments if moment.weekday() < 5)
print(weeks.most_common(1), max(a - b for a, b in zip(moments, moments[1:])))

labels = [moment.strftime("%d/%m/%Y %H:%M") for moment in moments[:40_000]]
days = {datetime.strptime(label, "%d/%m/%Y %H:%M").date() for label in labels}
print(len(days), sum((day.replace(day=1) - date(2020, 1, 1)).days for day in days))
