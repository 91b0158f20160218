// Checking the fields of dates and times, and packing them into bytes.
#include "modules/datetime/datetime.h"

namespace imugi::datetime {

Result<Day> checked_day(Thread& t, int year, int month, int day) {
  if (year < kFirstYear || year > kLastYear) return t.raise(exc::ValueError, "year {} is out of range", year);
  if (month < 1 || month > 12) return t.raise(exc::ValueError, "month must be in 1..12");
  if (day < 1 || day > days_in_month(year, month)) return t.raise(exc::ValueError, "day is out of range for month");
  return Day::of(year, month, day);
}

Result<Clock> checked_clock(Thread& t, int hour, int minute, int second, int microsecond, int fold) {
  if (hour < 0 || hour > 23) return t.raise(exc::ValueError, "hour must be in 0..23");
  if (minute < 0 || minute > 59) return t.raise(exc::ValueError, "minute must be in 0..59");
  if (second < 0 || second > 59) return t.raise(exc::ValueError, "second must be in 0..59");
  if (microsecond < 0 || microsecond >= kSecond) return t.raise(exc::ValueError, "microsecond must be in 0..999999");
  if (fold != 0 && fold != 1) return t.raise(exc::ValueError, "fold must be either 0 or 1");
  return Clock::of(hour, minute, second, microsecond, fold);
}

Result<Object*> checked_zone(Thread& t, Object& zone) {
  if (t.is_none(zone)) return nullptr;
  if (zone.type->extends(kZoneBaseSpec)) return &zone;
  return t.raise(exc::TypeError, "tzinfo argument must be None or of a tzinfo subclass, not type '{}'", *zone.type);
}

Result<Day> replaced_day(Thread& t, Day old, Object* year, Object* month, Object* day) {
  int fields[] = {TRY(int_or(t, year, old.year)), TRY(int_or(t, month, old.month)), TRY(int_or(t, day, old.day))};
  return checked_day(t, fields[0], fields[1], fields[2]);
}

Result<Clock> replaced_clock(Thread& t, Clock old, Object* hour, Object* minute, Object* second, Object* microsecond,
                             Object* fold) {
  int fields[] = {TRY(int_or(t, hour, old.hour)), TRY(int_or(t, minute, old.minute)),
                  TRY(int_or(t, second, old.second)), TRY(int_or(t, microsecond, old.microsecond)),
                  TRY(int_or(t, fold, old.fold))};
  return checked_clock(t, fields[0], fields[1], fields[2], fields[3], fields[4]);
}

Result<Ref<Bytes>> pack(Thread& t, const Day* day, const Clock* clock, bool with_fold) {
  char bytes[kPackedDaySize + kPackedClockSize] = {};
  size_t size = 0;
  auto put = [&](auto... values) { ((bytes[size++] = static_cast<char>(values)), ...); };
  if (day != nullptr) put(day->year >> 8, day->year, day->month, day->day);
  if (clock != nullptr) {
    put(clock->hour, clock->minute, clock->second, clock->microsecond >> 16, clock->microsecond >> 8,
        clock->microsecond);
    if (with_fold && clock->fold != 0) bytes[day != nullptr ? 2 : 0] |= static_cast<char>(kPackedFold);
  }
  return Bytes::make(t, {bytes, size});
}

// As in CPython, fields out of range are let through. Only the year 0, which has no ordinal, is not.
Result<Day> unpack_day(Thread& t, const uint8_t* bytes) {
  Day day = Day::of(bytes[0] << 8 | bytes[1], bytes[2] & ~kPackedFold, bytes[3]);
  if (day.year == 0) return t.raise(exc::ValueError, "year 0 is out of range");
  return day;
}

Clock unpack_clock(const uint8_t* bytes) {
  return Clock::of(bytes[0] & ~kPackedFold, bytes[1], bytes[2], bytes[3] << 16 | bytes[4] << 8 | bytes[5],
                   bytes[0] >> 7);
}

Result<const uint8_t*> packed_argument(Thread& t, const Args& args, Size size, const char* kind) {
  if (args.count < 1 || args.count > (size == kPackedDaySize ? 1 : 2)) return nullptr;
  auto* bytes = cast_if<Bytes>(args[0]);
  auto* text = cast_if<Str>(args[0]);
  if ((bytes == nullptr && text == nullptr) || args[0].as<VarObject>().size != size) return nullptr;
  Size telling = size == kPackedClockSize ? 0 : 2;  // The hour, or else the month.
  char32_t value = bytes != nullptr ? bytes->data[telling] : (*text)[telling];
  if (size != kPackedDaySize) value &= 0x7f;
  if (telling == 0 ? value > 23 : value < 1 || value > 12) return nullptr;
  if (bytes != nullptr) return +bytes->data;
  if (text->width == 1) return text->data();
  return t.raise(
      exc::ValueError,
      "Failed to encode latin1 string when unpickling a {} object. pickle.load(data, encoding='latin1') is assumed.",
      kind);
}

Result<Object*> unpacked_zone(Thread& t, const Args& args) {
  if (args.count < 2 || t.is_none(args[1])) return nullptr;
  if (!args[1].type->extends(kZoneBaseSpec)) return t.raise(exc::TypeError, "bad tzinfo state arg");
  return &args[1];
}

Result<Ref<Tuple>> reduce_packed(Thread& t, Object& self, Bytes& state, Object* zone) {
  return tuple_of(t, self.type, TRY(zone != nullptr ? tuple_of(t, state, zone) : tuple_of(t, state)));
}

}  // namespace imugi::datetime
