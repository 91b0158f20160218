// The proleptic Gregorian calendar as plain data. Day 1 is 0001-01-01, a Monday.
#pragma once

#include <cstdint>

namespace imugi::datetime {

inline constexpr int kFirstYear = 1, kLastYear = 9999;
inline constexpr int64_t kLastOrdinal = 3652059, kEpochOrdinal = 719163;
inline constexpr int64_t kSecondsPerDay = 86400;
// Lengths in microseconds, the unit of every offset and instant here.
inline constexpr int64_t kSecond = 1000000, kMinute = 60 * kSecond, kHour = 60 * kMinute, kDay = 24 * kHour;

// For a positive divisor.
template <class T>
constexpr T floor_divide(T value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr bool is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
constexpr int days_in_month(int year, int month) {
  if (month == 2) return is_leap(year) ? 29 : 28;
  return 30 + ((month + month / 8) & 1);
}

// Both conversions count years from March, which puts the leap day last.
constexpr int ordinal_of(int year, int month, int day) {
  int years = month > 2 ? year : year - 1, months = month > 2 ? month - 3 : month + 9;
  return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 306;
}

struct Day {
  uint16_t year;
  uint8_t month, day;

  bool operator==(const Day&) const = default;
  constexpr int sort_key() const { return year << 16 | month << 8 | day; }
  constexpr int ordinal() const { return ordinal_of(year, month, day); }
  constexpr int weekday() const { return (ordinal() + 6) % 7; }

  static constexpr Day of(int year, int month, int day) {
    return {static_cast<uint16_t>(year), static_cast<uint8_t>(month), static_cast<uint8_t>(day)};
  }
  static constexpr Day from_ordinal(int64_t ordinal) {
    auto quarters = static_cast<uint32_t>(4 * (ordinal + 305) + 3);
    uint32_t in_century = quarters % 146097 | 3;
    int years = static_cast<int>(quarters / 146097 * 100 + in_century / 1461);
    int in_year = static_cast<int>(in_century % 1461 / 4), months = (5 * in_year + 2) / 153;
    int day = in_year - (153 * months + 2) / 5 + 1;
    return months < 10 ? of(years, months + 3, day) : of(years + 1, months - 9, day);
  }
};
static_assert(Day::from_ordinal(1) == Day{1, 1, 1} && Day{kLastYear, 12, 31}.ordinal() == kLastOrdinal);

// The ordinal on which an ISO year begins: the Monday of the week of 4 January.
constexpr int iso_year_start(int year) {
  int fourth = ordinal_of(year, 1, 4);
  return fourth - (fourth + 6) % 7;
}
constexpr bool is_iso_week(int year, int week) {
  return week >= 1 && week <= (iso_year_start(year + 1) - iso_year_start(year)) / 7;
}

struct Clock {
  uint8_t hour, minute, second;
  uint8_t fold;  // 1 for the second time that a wall clock shows this.
  int32_t microsecond;

  constexpr int64_t elapsed() const { return hour * kHour + minute * kMinute + second * kSecond + microsecond; }
  static constexpr Clock of(int hour, int minute, int second, int microsecond, int fold = 0) {
    return {static_cast<uint8_t>(hour), static_cast<uint8_t>(minute), static_cast<uint8_t>(second),
            static_cast<uint8_t>(fold), microsecond};
  }
  static constexpr Clock from_elapsed(int64_t elapsed) {
    int seconds = static_cast<int>(elapsed / kSecond);
    return of(seconds / 3600, seconds / 60 % 60, seconds % 60, static_cast<int>(elapsed % kSecond));
  }
};

}  // namespace imugi::datetime
