"""The library's ZoneInfo, which reads and caches zones, with its searches made native."""

from zoneinfo import _zoneinfo as _library  # type: ignore[attr-defined]

from _zonetable import ZoneTable


class ZoneInfo(_library.ZoneInfo, ZoneTable):  # type: ignore[misc]
    """A time zone of the IANA database."""

    __module__ = "zoneinfo"

    utcoffset = ZoneTable.utcoffset
    dst = ZoneTable.dst
    tzname = ZoneTable.tzname
    fromutc = ZoneTable.fromutc
    _fromutc_slowly = _library.ZoneInfo.fromutc

    def _load_file(self, file: object) -> None:
        super()._load_file(file)
        if self._tti_before is None:
            return
        periods = [self._tti_before, *self._ttinfos]
        if isinstance(self._tz_after, _library._ttinfo):
            periods.append(self._tz_after)
        first_fold, second_fold = self._trans_local
        self._set_table(tuple(first_fold), tuple(second_fold), tuple(self._trans_utc),
                        tuple((each.utcoff, each.dstoff, each.tzname) for each in periods))

    def __repr__(self) -> str:
        text: str = super().__repr__()
        return "zoneinfo." + text if type(self) is ZoneInfo else text
