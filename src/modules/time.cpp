// time: clocks, sleeping, and calendar time.
#include <cwchar>

#include "modules/waiting.h"
#include "object/vector.h"
#include "types/namespace.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

// --- Clocks ---

template <clockid_t kClock>
Nanoseconds clock_nanoseconds(Thread&) {
  return read_clock(kClock);
}

template <clockid_t kClock>
double clock_seconds(Thread&) {
  return read_clock(kClock) / 1e9;
}

template <int (*Query)(clockid_t, timespec*), class Unit>
Result<Unit> query_clock(Thread& t, int clock) {
  timespec time;
  TRY(check(t, Query(clock, &time)));
  if constexpr (std::is_integral_v<Unit>) return time.tv_sec * kSecond + time.tv_nsec;
  return static_cast<Unit>(time.tv_sec + time.tv_nsec * 1e-9);
}

Result<Ref<>> clock_details(Thread& t, std::string_view name) {
  struct Clock {
    const char* name;
    clockid_t id;
    const char* implementation;
  };
  constexpr Clock kClocks[] = {
      {"time", CLOCK_REALTIME, "clock_gettime(CLOCK_REALTIME)"},
      {"monotonic", CLOCK_MONOTONIC, "clock_gettime(CLOCK_MONOTONIC)"},
      {"perf_counter", CLOCK_MONOTONIC, "clock_gettime(CLOCK_MONOTONIC)"},
      {"process_time", CLOCK_PROCESS_CPUTIME_ID, "clock_gettime(CLOCK_PROCESS_CPUTIME_ID)"},
      {"thread_time", CLOCK_THREAD_CPUTIME_ID, "clock_gettime(CLOCK_THREAD_CPUTIME_ID)"},
  };
  const Clock* clock = std::find_if(kClocks, std::end(kClocks), [&](const Clock& row) { return row.name == name; });
  if (clock == std::end(kClocks)) return t.raise(exc::ValueError, "unknown clock");
  Ref<Namespace> details = TRY(Namespace::make(t));
  TRY(details->dict->set(t, "implementation", TRY(Str::from_ascii(t, clock->implementation))));
  TRY(details->dict->set(t, "monotonic", t.boolean(clock->id != CLOCK_REALTIME)));
  TRY(details->dict->set(t, "adjustable", t.boolean(clock->id == CLOCK_REALTIME)));
  TRY(details->dict->set(t, "resolution", TRY(to_object(t, query_clock<clock_getres, double>(t, clock->id)))));
  return details;
}

Result<void> sleep_for(Thread& t, Object& seconds) {
  Nanoseconds duration = TRY(to_nanoseconds(t, seconds));
  if (duration < 0) return t.raise(exc::ValueError, "sleep length must be non-negative");
  auto wait = [](Nanoseconds longest) {
    timespec time = to_timespec(longest);
    return nanosleep(&time, nullptr);
  };
  return check(t, TRY(wait_until(t, deadline_after(duration), wait)));
}

// --- Calendar time ---

constexpr Size kCalendarItems = 9;
constexpr const char* kCalendarFields[] = {"tm_year", "tm_mon",  "tm_mday",  "tm_hour", "tm_min",   "tm_sec",
                                           "tm_wday", "tm_yday", "tm_isdst", "tm_zone", "tm_gmtoff"};
constinit const TypeSpec kCalendarSpec = struct_sequence<kCalendarFields, kCalendarItems>("time.struct_time");

using Splitter = tm* (*)(const time_t*, tm*);

Result<tm> split_time(Thread& t, Splitter split, Object& seconds) {
  time_t when = t.is_none(seconds) ? read_clock(CLOCK_REALTIME) / kSecond : TRY(to_timestamp(t, seconds)).tv_sec;
  tm parts;
  if (split(&when, &parts) == nullptr) return t.raise_os_error(errno);
  return parts;
}

// Python counts months and days of the year from 1, and weeks from Monday.
template <Splitter kSplit>
Result<Ref<Tuple>> calendar_time(Thread& t, Object& seconds) {
  tm c = TRY(split_time(t, kSplit, seconds));
  return make_struct_sequence<kCalendarFields, kCalendarItems>(
      t, kCalendarSpec, c.tm_year + int64_t{1900}, c.tm_mon + 1, c.tm_mday, c.tm_hour, c.tm_min, c.tm_sec,
      (c.tm_wday + 6) % 7, c.tm_yday + 1, c.tm_isdst, TRY(system_text(t, c.tm_zone)), c.tm_gmtoff);
}

Result<tm> from_calendar_tuple(Thread& t, const char* function, Object& given) {
  if (!is<Tuple>(given)) return t.raise(exc::TypeError, "Tuple or struct_time argument required");
  if (given.as<Tuple>().size != kCalendarItems)
    return t.raise(exc::TypeError, "{}(): illegal time tuple argument", function);
  int64_t items[kCalendarItems];
  for (Size i = 0; i < kCalendarItems; ++i)
    items[i] = TRY(convert_integer(t, given.as<Tuple>()[i], INT32_MIN, INT32_MAX));
  if (items[0] - 1900 < INT32_MIN) return t.raise(exc::OverflowError, "year out of range");
  tm c{};
  c.tm_year = items[0] - 1900, c.tm_mon = items[1] - 1, c.tm_mday = items[2];
  c.tm_hour = items[3], c.tm_min = items[4], c.tm_sec = items[5];
  c.tm_wday = (items[6] + 1) % 7, c.tm_yday = items[7] - 1, c.tm_isdst = items[8];
  if (given.type->spec == &kCalendarSpec) {
    Object &zone = *given.as<StructSequence>().field(9), &offset = *given.as<StructSequence>().field(10);
    if (is<Str>(zone)) c.tm_zone = TRY(zone.as<Str>().utf8(t)).data();
    if (!t.is_none(offset)) c.tm_gmtoff = TRY(to_int64(t, offset));
  }
  return c;
}

// The given time or the present one, with every field safe to use as an index. Zero stands for a field's lowest value.
Result<tm> checked_calendar_time(Thread& t, const char* function, Object* given) {
  if (given == nullptr) return split_time(t, localtime_r, *t.singletons.none);
  tm c = TRY(from_calendar_tuple(t, function, *given));
  c.tm_mon += c.tm_mon == -1, c.tm_mday += c.tm_mday == 0, c.tm_yday += c.tm_yday == -1;
  c.tm_isdst = std::clamp(c.tm_isdst, -1, 1);
  struct Range {
    const char* name;
    int value, lowest, highest;
  };
  for (Range field : {Range{"month", c.tm_mon, 0, 11},
                      {"day of month", c.tm_mday, 1, 31},
                      {"hour", c.tm_hour, 0, 23},
                      {"minute", c.tm_min, 0, 59},
                      {"seconds", c.tm_sec, 0, 61},
                      {"day of week", c.tm_wday, 0, 6},
                      {"day of year", c.tm_yday, 0, 365}}) {
    if (field.value < field.lowest || field.value > field.highest)
      return t.raise(exc::ValueError, "{} out of range", field.name);
  }
  return c;
}

Result<Ref<Str>> plain_time_text(Thread& t, const tm& c) {
  constexpr std::string_view kDays = "SunMonTueWedThuFriSat", kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  return Str::format(t, "{} {}{:3} {:02}:{:02}:{:02} {}", kDays.substr(3 * c.tm_wday, 3),
                     kMonths.substr(3 * c.tm_mon, 3), c.tm_mday, c.tm_hour, c.tm_min, c.tm_sec,
                     c.tm_year + int64_t{1900});
}

Result<Ref<Str>> calendar_as_text(Thread& t, Object* given) {
  return plain_time_text(t, TRY(checked_calendar_time(t, "asctime", given)));
}

Result<Ref<Str>> seconds_as_text(Thread& t, Object* seconds) {
  return plain_time_text(t, TRY(split_time(t, localtime_r, *t.or_none(seconds))));
}

Result<double> calendar_to_seconds(Thread& t, Object& given) {
  tm c = TRY(from_calendar_tuple(t, "mktime", given));
  c.tm_wday = -1;  // Success overwrites this; -1 is also a valid result.
  time_t seconds = mktime(&c);
  if (seconds == -1 && c.tm_wday == -1) return t.raise(exc::OverflowError, "mktime argument out of range");
  return static_cast<double>(seconds);
}

Result<Ref<Str>> format_time(Thread& t, Str& format, Object* given) {
  tm c = TRY(checked_calendar_time(t, "strftime", given));
  Vector<wchar_t> pattern, text;
  TRY(pattern.resize(t, format.size + 1));
  for (Size i = 0; i < format.size; ++i) {
    if ((pattern[i] = format[i]) == 0) return t.raise(exc::ValueError, "embedded null character");
  }
  // Zero means either too little room or an empty result.
  Size size = 0;
  for (Size room = 256; size == 0 && room <= 1024 * (format.size + 1); room *= 2) {
    TRY(text.resize(t, room));
    size = std::wcsftime(text.data(), room, pattern.data(), &c);
  }
  return Str::from_characters(t, reinterpret_cast<const uint32_t*>(text.data()), size);
}

Result<Ref<>> parse_time(Thread& t, Rest arguments) {
  return call_with(t, *TRY(import_attribute(t, "_strptime", "_strptime_time")), arguments.as_args());
}

// Samples this year's January and July, one of which is in summer.
Result<void> describe_time_zone(Thread& t, Module& module) {
  constexpr time_t kYear = 36525 * 864;
  tzset();
  time_t january = std::time(nullptr) / kYear * kYear, july = january + kYear / 2;
  tm standard{}, summer{};
  localtime_r(&january, &standard);
  localtime_r(&july, &summer);
  if (standard.tm_gmtoff > summer.tm_gmtoff) std::swap(standard, summer);
  TRY(module.add(t, "timezone", -standard.tm_gmtoff));
  TRY(module.add(t, "altzone", -summer.tm_gmtoff));
  TRY(module.add(t, "daylight", int{standard.tm_gmtoff != summer.tm_gmtoff}));
  Ref<> standard_name = TRY(system_text(t, standard.tm_zone));
  return module.add(t, "tzname", tuple_of(t, standard_name, TRY(system_text(t, summer.tm_zone))));
}

constexpr Method kTimeFunctions[] = {
    function<clock_seconds<CLOCK_REALTIME>>("time($module, /)"),
    function<clock_nanoseconds<CLOCK_REALTIME>>("time_ns($module, /)"),
    function<clock_seconds<CLOCK_MONOTONIC>>("monotonic($module, /)"),
    function<clock_nanoseconds<CLOCK_MONOTONIC>>("monotonic_ns($module, /)"),
    function<clock_seconds<CLOCK_MONOTONIC>>("perf_counter($module, /)"),
    function<clock_nanoseconds<CLOCK_MONOTONIC>>("perf_counter_ns($module, /)"),
    function<clock_seconds<CLOCK_PROCESS_CPUTIME_ID>>("process_time($module, /)"),
    function<clock_nanoseconds<CLOCK_PROCESS_CPUTIME_ID>>("process_time_ns($module, /)"),
    function<clock_seconds<CLOCK_THREAD_CPUTIME_ID>>("thread_time($module, /)"),
    function<clock_nanoseconds<CLOCK_THREAD_CPUTIME_ID>>("thread_time_ns($module, /)"),
    function<query_clock<clock_gettime, double>>("clock_gettime($module, clk_id, /)"),
    function<query_clock<clock_gettime, Nanoseconds>>("clock_gettime_ns($module, clk_id, /)"),
    function<query_clock<clock_getres, double>>("clock_getres($module, clk_id, /)"),
    function<clock_details>("get_clock_info($module, name, /)"),
    function<sleep_for>("sleep($module, seconds, /)"),
    function<calendar_time<gmtime_r>>("gmtime($module, seconds=None, /)"),
    function<calendar_time<localtime_r>>("localtime($module, seconds=None, /)"),
    function<calendar_as_text>("asctime($module, tuple=?, /)"),
    function<seconds_as_text>("ctime([seconds])"),
    function<calendar_to_seconds>("mktime($module, tuple, /)"),
    function<format_time>("strftime($module, format, tuple=?, /)"),
    function<parse_time>("strptime($module, /, *arguments)"),
    method<describe_time_zone>("tzset($module, /)"),
};

constexpr Module::IntConstant kTimeConstants[] = {
    IMUGI_CONSTANT(CLOCK_REALTIME),
    IMUGI_CONSTANT(CLOCK_MONOTONIC),
    IMUGI_CONSTANT(CLOCK_MONOTONIC_RAW),
    IMUGI_CONSTANT(CLOCK_BOOTTIME),
    IMUGI_CONSTANT(CLOCK_PROCESS_CPUTIME_ID),
    IMUGI_CONSTANT(CLOCK_THREAD_CPUTIME_ID),
    IMUGI_CONSTANT(CLOCK_TAI),
    {"_STRUCT_TM_ITEMS", std::size(kCalendarFields)},
};

Result<void> set_up_time(Thread& t, Module& module) {
  TRY(module.add_constants(t, kTimeConstants));
  TRY(module.add_types(t, {&kCalendarSpec}));
  return describe_time_zone(t, module);
}

}  // namespace

extern constinit const ModuleSpec kTimeModule = {"time", kTimeFunctions, set_up_time};

}  // namespace imugi
