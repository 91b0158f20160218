// Timestamps, and the system's zone. A `wall` time is what a clock shows, in seconds from day 0.
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <ctime>

#include "modules/datetime/datetime.h"
#include "types/codecs/codecs.h"

namespace imugi::datetime {
namespace {

constexpr int64_t kEpochSeconds = kEpochOrdinal * kSecondsPerDay;
constexpr int64_t kLongestFold = kSecondsPerDay;  // No zone has set its clocks back by more.

Failure refuse_timestamp(Thread& t) {
  return t.raise(exc::OverflowError, "timestamp out of range for platform time_t");
}

Result<tm> broken_down(Thread& t, time_t timestamp, bool is_local) {
  tm fields{};
  errno = EINVAL;
  if ((is_local ? localtime_r(&timestamp, &fields) : gmtime_r(&timestamp, &fields)) == nullptr)
    return t.raise_os_error(errno);
  return fields;
}

}  // namespace

Timestamp current_timestamp() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return {now.tv_sec, static_cast<int>(now.tv_nsec / 1000)};
}

Result<Timestamp> timestamp_from(Thread& t, Object& number, bool round_down) {
  if (!is<Float>(number)) {
    std::optional<int64_t> seconds = TRY(to_index(t, number))->to_int64();
    if (!seconds) return refuse_timestamp(t);
    return Timestamp{*seconds, 0};
  }
  double value = number.as<Float>().value, seconds = 0;
  if (std::isnan(value)) return t.raise(exc::ValueError, "Invalid value NaN (not a number)");
  double fraction = std::modf(value, &seconds) * kSecond;
  if (std::fabs(seconds) >= 0x1p63) return refuse_timestamp(t);
  auto microseconds = static_cast<int64_t>(round_down ? std::floor(fraction) : std::nearbyint(fraction));
  int64_t carry = floor_divide(microseconds, kSecond);
  return Timestamp{static_cast<int64_t>(seconds) + carry, static_cast<int>(microseconds - carry * kSecond)};
}

Result<int64_t> wall_seconds(Thread& t, int64_t timestamp, bool is_local) {
  if (!is_local && timestamp >= 0 && timestamp < kLastOrdinal * kSecondsPerDay - kEpochSeconds)
    return timestamp + kEpochSeconds;
  tm fields = TRY(broken_down(t, timestamp, is_local));
  Day day = TRY(checked_day(t, static_cast<int>(fields.tm_year + int64_t{1900}), fields.tm_mon + 1, fields.tm_mday));
  return day.ordinal() * kSecondsPerDay + (fields.tm_hour * 3600 + fields.tm_min * 60 + std::min(fields.tm_sec, 59));
}

Result<bool> is_repeated_locally(Thread& t, int64_t timestamp, int64_t wall) {
  int64_t shift = wall - TRY(wall_seconds(t, timestamp - kLongestFold, true)) - kLongestFold;
  return shift < 0 && TRY(wall_seconds(t, timestamp + shift, true)) == wall;
}

// Near a change of offset there are two candidates; `fold` picks between them, as PEP 495 says.
Result<int64_t> local_timestamp(Thread& t, int64_t wall, bool fold) {
  auto candidate_near = [&](int64_t guess) -> Result<int64_t> {
    return guess + wall - TRY(wall_seconds(t, guess, true));
  };
  int64_t first = TRY(candidate_near(wall - kEpochSeconds));
  int64_t second = first == wall - kEpochSeconds ? first : TRY(candidate_near(first));
  bool first_fits = second == first;
  if (first_fits) second = TRY(candidate_near(fold ? first + kLongestFold : first - kLongestFold));
  if (second == first || TRY(candidate_near(second)) == second) return second;
  if (first_fits) return first;
  return fold ? std::min(first, second) : std::max(first, second);  // The clocks skipped this time.
}

Result<Ref<>> local_zone(Thread& t, int64_t timestamp) {
  tm fields = TRY(broken_down(t, timestamp, true));
  Ref<Str> name = fields.tm_zone != nullptr ? TRY(decode_file_name(t, fields.tm_zone)) : nullptr;
  return FixedZone::make(t, *TRY(Delta::make(t, 0, fields.tm_gmtoff * kSecond)), name.get());
}

}  // namespace imugi::datetime
