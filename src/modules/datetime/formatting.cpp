// Dates and times as text.
#include <charconv>

#include "modules/datetime/datetime.h"

namespace imugi::datetime {
namespace {

struct TimeModule {
  Ref<> module;
};

Result<Ref<>> time_module(Thread& t) {
  Ref<>& module = t.state<TimeModule>().module;
  if (!module) module = TRY(import_module(t, "time"));
  return retain(module);
}

// The name goes on to time.strftime(), so its percent signs are doubled.
Result<void> append_zone_name(Thread& t, StrBuilder& out, Object* zone, Object& moment) {
  Ref<Str> name = TRY(ask_name(t, zone, moment));
  if (!name) return {};
  Ref<> escaped = TRY(call_method(t, *name, "replace", "%", "%%"));
  if (!is<Str>(*escaped)) return t.raise(exc::TypeError, "tzname.replace() did not return a string");
  out.append(TRY(escaped->as<Str>().utf8(t)));
  return {};
}

}  // namespace

void append_padded(StrBuilder& out, int64_t value, int width) {
  char digits[24];
  char* end = std::to_chars(digits, std::end(digits), value).ptr;
  for (Size i = end - digits; i < width; ++i) out.append('0');
  for (char* digit = digits; digit != end; ++digit) out.append(*digit);
}

void append_day(StrBuilder& out, Day day) {
  append_padded(out, day.year, 4);
  out.append('-');
  append_padded(out, day.month, 2);
  out.append('-');
  append_padded(out, day.day, 2);
}

Result<void> append_clock(Thread& t, StrBuilder& out, Clock clock, std::string_view precision) {
  if (precision == "auto") precision = clock.microsecond != 0 ? "microseconds" : "seconds";
  append_padded(out, clock.hour, 2);
  if (precision == "hours") return {};
  out.append(':');
  append_padded(out, clock.minute, 2);
  if (precision == "minutes") return {};
  out.append(':');
  append_padded(out, clock.second, 2);
  if (precision == "seconds") return {};
  out.append('.');
  if (precision == "microseconds") {
    append_padded(out, clock.microsecond, 6);
  } else if (precision == "milliseconds") {
    append_padded(out, clock.microsecond / 1000, 3);
  } else {
    return t.raise(exc::ValueError, "Unknown timespec value");
  }
  return {};
}

void append_offset(StrBuilder& out, Offset offset, std::string_view separator) {
  if (!offset) return;
  Clock clock = Clock::from_elapsed(std::abs(*offset));
  out.append(*offset < 0 ? '-' : '+');
  append_padded(out, clock.hour, 2);
  out.append_ascii(separator);
  append_padded(out, clock.minute, 2);
  if (clock.second == 0 && clock.microsecond == 0) return;
  out.append_ascii(separator);
  append_padded(out, clock.second, 2);
  if (clock.microsecond == 0) return;
  out.append('.');
  append_padded(out, clock.microsecond, 6);
}

void append_clock_arguments(StrBuilder& out, Clock clock) {
  int fields[] = {clock.hour, clock.minute, clock.second, clock.microsecond};
  int count = clock.microsecond != 0 ? 4 : clock.second != 0 ? 3 : 2;
  for (int i = 0; i < count; ++i) {
    if (i > 0) out.append_ascii(", ");
    append_padded(out, fields[i], 1);
  }
}

Result<Ref<Str>> format_like_ctime(Thread& t, Day day, Clock clock) {
  constexpr std::string_view kDays = "MonTueWedThuFriSatSun", kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  return Str::format(t, "{} {} {:2} {:02}:{:02}:{:02} {:04}", kDays.substr(size_t{3} * day.weekday(), 3),
                     kMonths.substr(size_t{3} * (day.month - 1), 3), day.day, clock.hour, clock.minute, clock.second,
                     day.year);
}

Result<Ref<>> make_time_tuple(Thread& t, Day day, Clock clock, int is_dst) {
  Ref<Tuple> fields = TRY(tuple_of(t, day.year, day.month, day.day, clock.hour, clock.minute, clock.second,
                                   day.weekday(), day.ordinal() - ordinal_of(day.year, 1, 0), is_dst));
  return call_method(t, *TRY(time_module(t)), "struct_time", fields);
}

// Fills in the three directives that the C library cannot know, and leaves the rest to it.
Result<Ref<>> format_by_directives(Thread& t, Str& format, Object& time_tuple, int microsecond, Object* zone,
                                   Object& moment) {
  StrBuilder out(t);
  for (Size i = 0; i < format.size && format[i] != 0; ++i) {
    if (format[i] != '%' || i + 1 == format.size) {
      out.append(format[i]);
      continue;
    }
    switch (char32_t directive = format[++i]) {
      case 'f': append_padded(out, microsecond, 6); break;
      case 'z': append_offset(out, TRY(utc_offset(t, zone, moment)), ""); break;
      case 'Z': TRY(append_zone_name(t, out, zone, moment)); break;
      default: out.append('%'); out.append(directive);
    }
  }
  Ref<Str> remaining = TRY(out.finish());
  return call_method(t, *TRY(time_module(t)), "strftime", remaining, time_tuple);
}

Result<Ref<>> format_by_spec(Thread& t, Object& self, Str& spec) {
  if (spec.size == 0) return str(t, self);
  return call_method(t, self, "strftime", spec);
}

Result<Ref<>> str_by_isoformat(Thread& t, Object& self) { return call_method(t, self, "isoformat"); }

}  // namespace imugi::datetime
