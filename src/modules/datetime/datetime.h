// The layouts of _datetime, and what its files share. A null zone means a naive value.
#pragma once

#include "bind/bind.h"
#include "modules/datetime/calendar.h"
#include "object/str_builder.h"

namespace imugi::datetime {

struct Delta : Object {
  static const TypeSpec spec;
  int32_t days = 0, seconds = 0, microseconds = 0;  // Only the days may be negative.
  Hash cached_hash = -1;

  __int128 total() const { return static_cast<__int128>(days) * kDay + (seconds * kSecond + microseconds); }
  static Result<Ref<Delta>> make(Thread& t, int64_t days, int64_t microseconds, Type* type = nullptr);
};

struct Date : Object {
  static const TypeSpec spec;
  Day day{};
  Hash cached_hash = -1;

  // Calls `type` if it is a subclass, as do the other two.
  static Result<Ref<>> make(Thread& t, Type& type, Day day);
};

struct Time : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  Clock clock{};
  Hash cached_hash = -1;
  Field<> zone;
  void edges(auto& visit) { visit(zone); }

  static Result<Ref<>> make(Thread& t, Type& type, Clock clock, Object* zone);
};

struct DateTime : Date {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  Clock clock{};
  Field<> zone;
  void edges(auto& visit) { visit(zone); }

  // What its wall clock shows, counted from day 0.
  int64_t instant() const { return day.ordinal() * kDay + clock.elapsed(); }
  static Result<Ref<>> make(Thread& t, Type& type, Day day, Clock clock, Object* zone);
  static Result<Ref<>> at(Thread& t, Type& type, int64_t instant, Object* zone);
  // Without calling `type`.
  static Result<Ref<DateTime>> make_directly(Thread& t, Type& type, Day day, Clock clock, Object* zone);
};

extern const TypeSpec kZoneBaseSpec;  // tzinfo

struct FixedZone : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  Field<Delta> offset;
  Field<Str> name;
  void edges(auto& visit) { visit(offset, name); }

  static Result<Ref<>> make(Thread& t, Delta& offset, Str* name);
  static Result<Object*> utc(Thread& t);
};

// --- Fields ---

Result<Day> checked_day(Thread& t, int year, int month, int day);
Result<Clock> checked_clock(Thread& t, int hour, int minute, int second, int microsecond, int fold);
Result<Object*> checked_zone(Thread& t, Object& zone);
// The arguments of replace(), null where omitted.
Result<Day> replaced_day(Thread& t, Day old, Object* year, Object* month, Object* day);
Result<Clock> replaced_clock(Thread& t, Clock old, Object* hour, Object* minute, Object* second, Object* microsecond,
                             Object* fold);
inline Result<int> int_or(Thread& t, Object* given, int fallback) {
  return given != nullptr ? to_int32(t, *given) : fallback;
}

template <auto Part, auto Member>
constexpr Accessor field(const char* name) {
  using Owner = decltype(binding::owner_of(Part));
  return {name, [](Thread& t, Object& self) { return to_object(t, (self.as<Owner>().*Part).*Member); }, nullptr};
}

// --- The packed form, which pickles hold and hashes are taken of ---

inline constexpr Size kPackedDaySize = 4, kPackedClockSize = 6;
inline constexpr uint8_t kPackedFold = 0x80;
// Either part may be null.
Result<Ref<Bytes>> pack(Thread& t, const Day* day, const Clock* clock, bool with_fold);
Result<Day> unpack_day(Thread& t, const uint8_t* bytes);
Clock unpack_clock(const uint8_t* bytes);
// The packed form, if that is what a constructor was given, or null. Pickles of Python 2 bring it as Latin-1 text.
Result<const uint8_t*> packed_argument(Thread& t, const Args& args, Size size, const char* kind);
Result<Object*> unpacked_zone(Thread& t, const Args& args);
Result<Ref<Tuple>> reduce_packed(Thread& t, Object& self, Bytes& state, Object* zone);

// --- Zones ---

using Offset = std::optional<int64_t>;
// zone.utcoffset(moment) or zone.dst(moment), checked; null for None.
Result<Ref<Delta>> ask_offset(Thread& t, Object* zone, Literal method, Object& moment);
Result<Offset> utc_offset(Thread& t, Object* zone, Object& moment);
Result<Ref<Str>> ask_name(Thread& t, Object* zone, Object& moment);
// Compares two wall clocks in different zones.
Result<Ref<>> compare_with_offsets(Thread& t, int64_t left, Offset left_offset, int64_t right, Offset right_offset,
                                   CompareOp op, const char* kind);
Result<Hash> hash_of_instant(Thread& t, int64_t instant);

// --- The system's clock and zone ---

struct Timestamp {
  int64_t seconds;
  int microseconds;
};
Timestamp current_timestamp();
Result<Timestamp> timestamp_from(Thread& t, Object& number, bool round_down);
// The wall clock's instant, in whole seconds.
Result<int64_t> wall_seconds(Thread& t, int64_t timestamp, bool is_local);
Result<bool> is_repeated_locally(Thread& t, int64_t timestamp, int64_t wall);
Result<int64_t> local_timestamp(Thread& t, int64_t wall, bool fold);
Result<Ref<>> local_zone(Thread& t, int64_t timestamp);

// --- Text ---

void append_padded(StrBuilder& out, int64_t value, int width);
void append_day(StrBuilder& out, Day day);
Result<void> append_clock(Thread& t, StrBuilder& out, Clock clock, std::string_view precision);
void append_offset(StrBuilder& out, Offset offset, std::string_view separator);
void append_clock_arguments(StrBuilder& out, Clock clock);
Result<Ref<Str>> format_like_ctime(Thread& t, Day day, Clock clock);
Result<Ref<>> make_time_tuple(Thread& t, Day day, Clock clock, int is_dst);
Result<Ref<>> format_by_directives(Thread& t, Str& format, Object& time_tuple, int microsecond, Object* zone,
                                   Object& moment);
Result<Ref<>> format_by_spec(Thread& t, Object& self, Str& spec);
Result<Ref<>> str_by_isoformat(Thread& t, Object& self);

// The three fromisoformat() methods.
Result<Ref<>> parse_iso_date(Thread& t, Type& type, Object& text);
Result<Ref<>> parse_iso_time(Thread& t, Type& type, Object& text);
Result<Ref<>> parse_iso_datetime(Thread& t, Type& type, Object& text);

}  // namespace imugi::datetime
