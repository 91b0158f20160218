// datetime, and the module itself.
#include "modules/datetime/datetime.h"

namespace imugi::datetime {
namespace {

constexpr int64_t kEpoch = kEpochOrdinal * kDay;

bool is_in_range(int64_t instant) { return instant >= kDay && instant < (kLastOrdinal + 1) * kDay; }
Failure refuse_out_of_range(Thread& t) { return t.raise(exc::OverflowError, "date value out of range"); }
Result<Offset> offset_of(Thread& t, DateTime& self) { return utc_offset(t, self.zone.get(), self); }

// --- Making ---

Result<Ref<DateTime>> from_fields(Thread& t, Type& type, int year, int month, int day, int hour, int minute, int second,
                                  int microsecond, Object& zone, int fold) {
  Day date = TRY(checked_day(t, year, month, day));
  Clock clock = TRY(checked_clock(t, hour, minute, second, microsecond, fold));
  return DateTime::make_directly(t, type, date, clock, TRY(checked_zone(t, zone)));
}

Result<Ref<>> construct_datetime(Thread& t, Type& type, const Args& args) {
  if (const uint8_t* packed = TRY(packed_argument(t, args, kPackedDaySize + kPackedClockSize, "datetime"))) {
    Object* zone = TRY(unpacked_zone(t, args));
    Clock clock = unpack_clock(packed + kPackedDaySize);
    clock.fold = packed[2] >> 7;
    return DateTime::make_directly(t, type, TRY(unpack_day(t, packed)), clock, zone);
  }
  return constructor<from_fields,
                     "datetime(year, month, day, hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0)">(
      t, type, args);
}

Result<Ref<>> replace(Thread& t, DateTime& self, Object* year, Object* month, Object* day, Object* hour, Object* minute,
                      Object* second, Object* microsecond, Object* zone, Object* fold) {
  Day date = TRY(replaced_day(t, self.day, year, month, day));
  Clock clock = TRY(replaced_clock(t, self.clock, hour, minute, second, microsecond, fold));
  return DateTime::make_directly(t, *self.type, date, clock,
                                 zone != nullptr ? TRY(checked_zone(t, *zone)) : self.zone.get());
}

Result<Ref<>> combine(Thread& t, Type& type, Date& date, Time& time, Object* zone) {
  return DateTime::make(t, type, date.day, time.clock, zone != nullptr ? TRY(checked_zone(t, *zone)) : time.zone.get());
}

Result<Ref<>> read_clock(Thread& t, Type& type, Timestamp when, bool is_local, Object* zone) {
  int64_t wall = TRY(wall_seconds(t, when.seconds, is_local));
  Clock clock = Clock::from_elapsed(wall % kSecondsPerDay * kSecond + when.microseconds);
  if (is_local && TRY(is_repeated_locally(t, when.seconds, wall))) clock.fold = 1;
  return DateTime::make(t, type, Day::from_ordinal(wall / kSecondsPerDay), clock, zone);
}

Result<Ref<>> read_clock_in(Thread& t, Type& type, Timestamp when, Object* zone) {
  Ref<> moment = TRY(read_clock(t, type, when, zone == nullptr, zone));
  if (zone == nullptr) return moment;
  return call_method(t, *zone, "fromutc", moment);
}

Result<Ref<>> now(Thread& t, Type& type, Object& zone) {
  return read_clock_in(t, type, current_timestamp(), TRY(checked_zone(t, zone)));
}
Result<Ref<>> utc_now(Thread& t, Type& type) { return read_clock(t, type, current_timestamp(), false, nullptr); }
Result<Ref<>> from_timestamp(Thread& t, Type& type, Object& timestamp, Object& given_zone) {
  Object* zone = TRY(checked_zone(t, given_zone));
  return read_clock_in(t, type, TRY(timestamp_from(t, timestamp, false)), zone);
}
Result<Ref<>> utc_from_timestamp(Thread& t, Type& type, Object& timestamp) {
  return read_clock(t, type, TRY(timestamp_from(t, timestamp, false)), false, nullptr);
}

Result<Ref<>> strptime(Thread& t, Type& type, Str& text, Str& format) {
  struct Parser {
    Ref<> module;
  };
  Ref<>& module = t.state<Parser>().module;
  if (!module) module = TRY(import_module(t, "_strptime"));
  return call_method(t, *retain(module), "_strptime_datetime", type, text, format);
}

// --- Arithmetic and comparison ---

Result<Ref<>> move_datetime(Thread& t, DateTime& moment, __int128 distance) {
  if (__int128 elapsed = moment.clock.elapsed() + distance; elapsed >= 0 && elapsed < kDay)
    return DateTime::make(t, *moment.type, moment.day, Clock::from_elapsed(static_cast<int64_t>(elapsed)),
                          moment.zone.get());
  __int128 instant = moment.instant() + distance;
  if (instant != static_cast<int64_t>(instant)) return refuse_out_of_range(t);
  return DateTime::at(t, *moment.type, static_cast<int64_t>(instant), moment.zone.get());
}

Result<Ref<>> add_to_datetime(Thread& t, Object& left, Object& right) {
  if (is<DateTime>(left) && is<Delta>(right)) return move_datetime(t, left.as<DateTime>(), right.as<Delta>().total());
  if (is<DateTime>(right) && is<Delta>(left)) return move_datetime(t, right.as<DateTime>(), left.as<Delta>().total());
  return t.not_implemented();
}

Result<Ref<>> subtract_from_datetime(Thread& t, Object& left, Object& right) {
  if (!is<DateTime>(left)) return t.not_implemented();
  auto& self = left.as<DateTime>();
  if (is<Delta>(right)) return move_datetime(t, self, -right.as<Delta>().total());
  if (!is<DateTime>(right)) return t.not_implemented();
  auto& other = right.as<DateTime>();
  int64_t distance = self.instant() - other.instant();
  if (self.zone.get() != other.zone.get()) {
    Offset own = TRY(offset_of(t, self)), others = TRY(offset_of(t, other));
    if (own.has_value() != others.has_value())
      return t.raise(exc::TypeError, "can't subtract offset-naive and offset-aware datetimes");
    distance -= own.value_or(0) - others.value_or(0);
  }
  return Delta::make(t, 0, distance);
}

Result<Offset> offset_with_fold(Thread& t, DateTime& self, int fold) {
  if (fold == self.clock.fold || !self.zone || is_exact<FixedZone>(*self.zone)) return offset_of(t, self);
  Ref<DateTime> twin = TRY(DateTime::make_directly(t, *self.type, self.day, self.clock, self.zone.get()));
  twin->clock.fold = static_cast<uint8_t>(fold);
  return offset_of(t, *twin);
}

Result<Ref<>> compare_datetimes(Thread& t, DateTime& self, Object& object, CompareOp op) {
  bool asks_equality = op == CompareOp::Equal || op == CompareOp::NotEqual;
  auto* other = cast_if<DateTime>(object);
  if (other == nullptr) {
    if (!is<Date>(object)) return t.not_implemented();
    if (asks_equality) return t.boolean(op == CompareOp::NotEqual);
    return t.raise(exc::TypeError, "can't compare {} to {}", *self.type, *object.type);
  }
  if (self.zone.get() == other->zone.get()) {
    if (self.day != other->day) return t.boolean(satisfies(self.day.sort_key(), other->day.sort_key(), op));
    return t.boolean(satisfies(self.clock.elapsed(), other->clock.elapsed(), op));
  }
  Offset own = TRY(offset_of(t, self)), others = TRY(offset_of(t, *other));
  // The hash ignores the fold, so a time whose offset depends on it equals nothing in another zone (PEP 495).
  if (asks_equality && self.instant() - own.value_or(0) == other->instant() - others.value_or(0) &&
      (TRY(offset_with_fold(t, self, 1 - self.clock.fold)) != own ||
       TRY(offset_with_fold(t, *other, 1 - other->clock.fold)) != others)) {
    return t.boolean(op == CompareOp::NotEqual);
  }
  return compare_with_offsets(t, self.instant(), own, other->instant(), others, op, "datetimes");
}

Result<Hash> hash_datetime(Thread& t, DateTime& self) {
  if (self.cached_hash != -1) return self.cached_hash;
  Offset offset = TRY(offset_with_fold(t, self, 0));
  if (offset) return self.cached_hash = TRY(hash_of_instant(t, self.instant() - *offset));
  return self.cached_hash = TRY(pack(t, &self.day, &self.clock, false))->hash();
}

// --- Zones ---

Result<Ref<>> utcoffset(Thread& t, DateTime& self) {
  return to_object(t, ask_offset(t, self.zone.get(), "utcoffset", self));
}
Result<Ref<>> dst(Thread& t, DateTime& self) { return to_object(t, ask_offset(t, self.zone.get(), "dst", self)); }
Result<Ref<>> tzname(Thread& t, DateTime& self) { return to_object(t, ask_name(t, self.zone.get(), self)); }
Object* zone_of(Thread&, DateTime& self) { return self.zone.get(); }

Result<double> timestamp(Thread& t, DateTime& self) {
  if (!self.zone) {
    int64_t seconds = TRY(local_timestamp(t, self.instant() / kSecond, self.clock.fold != 0));
    return static_cast<double>(seconds) + self.clock.microsecond / 1e6;
  }
  Offset offset = TRY(offset_of(t, self));
  if (!offset) return t.raise(exc::TypeError, "can't subtract offset-naive and offset-aware datetimes");
  int64_t elapsed = self.instant() - *offset - kEpoch;
  if (std::abs(elapsed) < int64_t{1} << 53) return static_cast<double>(elapsed) / kSecond;
  return to_double(t, *TRY(call_method(t, *TRY(Delta::make(t, 0, elapsed)), "total_seconds")));
}

Result<Ref<>> as_timezone(Thread& t, DateTime& self, Object& given) {
  Ref<> zone = retain(TRY(checked_zone(t, given)));
  if (zone && zone.get() == self.zone.get()) return retain(self);
  Offset offset = TRY(offset_of(t, self));
  if (!offset) {
    int64_t seconds = TRY(local_timestamp(t, self.instant() / kSecond, self.clock.fold != 0));
    offset = TRY(utc_offset(t, TRY(local_zone(t, seconds)).get(), self));
  }
  int64_t universal = self.instant() - offset.value_or(0);
  if (!is_in_range(universal)) return refuse_out_of_range(t);
  if (!zone) zone = TRY(local_zone(t, floor_divide(universal - kEpoch, kSecond)));
  return call_method(t, *zone, "fromutc", TRY(DateTime::at(t, *self.type, universal, zone.get())));
}

// --- Other forms ---

Result<Ref<>> date_part(Thread& t, DateTime& self) { return Date::make(t, t.type(Date::spec), self.day); }
Result<Ref<>> time_part(Thread& t, DateTime& self) { return Time::make(t, t.type(Time::spec), self.clock, nullptr); }
Result<Ref<>> zoned_time_part(Thread& t, DateTime& self) {
  return Time::make(t, t.type(Time::spec), self.clock, self.zone.get());
}
Result<Ref<Str>> ctime(Thread& t, DateTime& self) { return format_like_ctime(t, self.day, self.clock); }

Result<Ref<>> time_tuple(Thread& t, DateTime& self) {
  Ref<Delta> saving = TRY(ask_offset(t, self.zone.get(), "dst", self));
  return make_time_tuple(t, self.day, self.clock, saving ? static_cast<int>(saving->total() != 0) : -1);
}

Result<Ref<>> utc_time_tuple(Thread& t, DateTime& self) {
  int64_t instant = self.instant() - TRY(offset_of(t, self)).value_or(0);
  if (!is_in_range(instant)) return refuse_out_of_range(t);
  return make_time_tuple(t, Day::from_ordinal(instant / kDay), Clock::from_elapsed(instant % kDay), 0);
}

Result<Ref<Str>> isoformat(Thread& t, DateTime& self, Object& separator, std::string_view precision) {
  if (!is<Str>(separator) || separator.as<Str>().size != 1)
    return t.raise(exc::TypeError, "isoformat() argument 1 must be a unicode character, not {}",
                   t.is_none(separator) ? "None" : separator.type->name());
  StrBuilder out(t);
  append_day(out, self.day);
  out.append(separator.as<Str>()[0]);
  TRY(append_clock(t, out, self.clock, precision));
  append_offset(out, TRY(offset_of(t, self)), ":");
  return out.finish();
}

Result<Ref<>> str_datetime(Thread& t, Object& self) { return call_method(t, self, "isoformat", " "); }

Result<Ref<Str>> repr_datetime(Thread& t, DateTime& self) {
  StrBuilder out(t);
  out.append(*TRY(Str::format(t, "{}({}, {}, {}, ", *self.type, self.day.year, self.day.month, self.day.day)));
  append_clock_arguments(out, self.clock);
  if (self.clock.fold != 0) out.append_ascii(", fold=1");
  if (self.zone) {
    out.append_ascii(", tzinfo=");
    TRY(out.append_repr(*self.zone));
  }
  out.append(')');
  return out.finish();
}

Result<Ref<Tuple>> reduce_for(Thread& t, DateTime& self, int protocol) {
  return reduce_packed(t, self, *TRY(pack(t, &self.day, &self.clock, protocol > 3)), self.zone.get());
}
Result<Ref<Tuple>> reduce(Thread& t, DateTime& self) { return reduce_for(t, self, 2); }

Result<void> add_limits(Thread& t, Type& type, Dict& attributes) {
  TRY(attributes.set(t, "min", TRY(DateTime::at(t, type, kDay, nullptr))));
  TRY(attributes.set(t, "max", TRY(DateTime::at(t, type, (kLastOrdinal + 1) * kDay - 1, nullptr))));
  return attributes.set(t, "resolution", TRY(Delta::make(t, 0, 1)));
}

constexpr Method kDateTimeMethods[] = {
    class_method<now>("now($type, /, tz=None)", "The present, in the given zone or in local time."),
    class_method<utc_now>("utcnow($type, /)", "The present in UTC, without a zone."),
    class_method<from_timestamp>("fromtimestamp($type, /, timestamp, tz=None)"),
    class_method<utc_from_timestamp>("utcfromtimestamp($type, timestamp, /)"),
    class_method<strptime>("strptime($type, text, format, /)"),
    class_method<combine>("combine($type, /, date, time, tzinfo=?)"),
    class_method<parse_iso_datetime>("fromisoformat($type, text, /)", "Read an ISO 8601 date and time."),
    method<date_part>("date($self, /)"),
    method<time_part>("time($self, /)"),
    method<zoned_time_part>("timetz($self, /)"),
    method<ctime>("ctime($self, /)"),
    method<time_tuple>("timetuple($self, /)"),
    method<utc_time_tuple>("utctimetuple($self, /)"),
    method<timestamp>("timestamp($self, /)", "Seconds since 1970 began in UTC."),
    method<isoformat>("isoformat($self, /, sep='T', timespec='auto')"),
    method<utcoffset>("utcoffset($self, /)"),
    method<tzname>("tzname($self, /)"),
    method<dst>("dst($self, /)"),
    method<replace>(
        "replace($self, /, year=?, month=?, day=?, hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?)"),
    method<as_timezone>("astimezone($self, /, tz=None)", "The same instant in another zone."),
    method<reduce_for>("__reduce_ex__($self, protocol, /)"),
    method<reduce>("__reduce__($self, /)"),
};
constexpr Accessor kDateTimeAccessors[] = {
    field<&DateTime::clock, &Clock::hour>("hour"),     field<&DateTime::clock, &Clock::minute>("minute"),
    field<&DateTime::clock, &Clock::second>("second"), field<&DateTime::clock, &Clock::microsecond>("microsecond"),
    field<&DateTime::clock, &Clock::fold>("fold"),     getter<zone_of>("tzinfo"),
};

Result<void> set_up_datetime(Thread& t, Module& module) {
  TRY(module.add(t, "MINYEAR", kFirstYear));
  TRY(module.add(t, "MAXYEAR", kLastYear));
  TRY(module.add_types(t, {&Date::spec, &DateTime::spec, &Time::spec, &Delta::spec, &kZoneBaseSpec, &FixedZone::spec}));
  return module.add(t, "UTC", FixedZone::utc(t));
}

}  // namespace

Result<Ref<DateTime>> DateTime::make_directly(Thread& t, Type& type, Day day, Clock clock, Object* zone) {
  Ref<DateTime> self = TRY(allocate<DateTime>(t, type));
  self->day = day;
  self->clock = clock;
  self->zone = retain(zone);
  return self;
}

Result<Ref<>> DateTime::make(Thread& t, Type& type, Day day, Clock clock, Object* zone) {
  if (type.spec == &spec) return make_directly(t, type, day, clock, zone);
  ObjectRow<9> row;
  TRY(row.fill(t, day.year, day.month, day.day, clock.hour, clock.minute, clock.second, clock.microsecond, zone,
               clock.fold));
  Ref<Tuple> keywords = clock.fold != 0 ? TRY(tuple_of(t, t.name("fold"))) : nullptr;
  return call_with(t, type, {row.pointers(), 8, keywords.get()});
}

Result<Ref<>> DateTime::at(Thread& t, Type& type, int64_t instant, Object* zone) {
  if (!is_in_range(instant)) return refuse_out_of_range(t);
  return make(t, type, Day::from_ordinal(instant / kDay), Clock::from_elapsed(instant % kDay), zone);
}

constinit const TypeSpec DateTime::spec = {
    .name = "datetime.datetime",
    .base = &Date::spec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<DateTime>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_datetime;
          s.repr = slot<repr_datetime>;
          s.str = str_datetime;
          s.hash = slot<hash_datetime>;
          s.compare = slot<compare_datetimes>;
          s[BinaryOp::Add] = add_to_datetime;
          s[BinaryOp::Subtract] = subtract_from_datetime;
        },
    .methods = kDateTimeMethods,
    .accessors = kDateTimeAccessors,
    .populate = add_limits,
    .doc = "A date with a time of day, with or without a zone.",
};

}  // namespace imugi::datetime

namespace imugi {
extern constinit const ModuleSpec kDatetimeModule = {
    "_datetime", {}, datetime::set_up_datetime, "Dates, times, durations and zones."};
}
