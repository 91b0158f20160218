// date, and the tuple that isocalendar() gives.
#include "modules/datetime/datetime.h"

namespace imugi::datetime {
namespace {

Result<Ref<Tuple>> make_iso_week_date(Thread& t, Type& type, int year, int week, int weekday) {
  ObjectRow<3> row;
  TRY(row.fill(t, year, week, weekday));
  Ref<Tuple> self = TRY(Tuple::make_as(t, type, 3));
  for (Size i = 0; i < 3; ++i) self->init(i, std::move(row.items[i]));
  return self;
}

template <Size Index>
Result<Ref<>> iso_week_field(Thread& t, Tuple& self) {
  if (Index >= self.size) return t.raise(exc::IndexError, "tuple index out of range");
  return retain(self[Index]);
}

Result<Ref<Str>> repr_iso_week_date(Thread& t, Tuple& self) {
  TRY(iso_week_field<2>(t, self));
  return Str::format(t, "{}(year={}, week={}, weekday={})", *self.type, Repr{self[0]}, Repr{self[1]}, Repr{self[2]});
}

// The type is private, so a pickle holds a plain tuple.
Result<Ref<Tuple>> reduce_iso_week_date(Thread& t, Tuple& self) {
  return tuple_of(t, t.types.tuple, TRY(tuple_of(t, TRY(Tuple::from_items(t, self.span())))));
}

constexpr Method kIsoWeekDateMethods[] = {method<reduce_iso_week_date>("__reduce__($self, /)")};
constexpr Accessor kIsoWeekDateAccessors[] = {getter<iso_week_field<0>>("year"), getter<iso_week_field<1>>("week"),
                                              getter<iso_week_field<2>>("weekday")};
constinit const TypeSpec kIsoWeekDateSpec = {
    .name = "datetime.IsoCalendarDate",
    .base = &kTupleSpec,
    .flags = type_flag::kSequence,
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_iso_week_date, "IsoCalendarDate(year, week, weekday)">;
          s.repr = slot<repr_iso_week_date>;
        },
    .methods = kIsoWeekDateMethods,
    .accessors = kIsoWeekDateAccessors,
};

Result<Ref<Tuple>> iso_calendar(Thread& t, Date& self) {
  int ordinal = self.day.ordinal(), year = self.day.year + 1;
  while (ordinal < iso_year_start(year)) --year;
  int days = ordinal - iso_year_start(year);
  return make_iso_week_date(t, t.type(kIsoWeekDateSpec), year, days / 7 + 1, days % 7 + 1);
}

Result<Ref<>> make_directly(Thread& t, Type& type, Day day) {
  Ref<Date> self = TRY(allocate<Date>(t, type));
  self->day = day;
  return self;
}

Result<Ref<>> date_from_fields(Thread& t, Type& type, int year, int month, int day) {
  return make_directly(t, type, TRY(checked_day(t, year, month, day)));
}

Result<Ref<>> construct_date(Thread& t, Type& type, const Args& args) {
  const uint8_t* packed = TRY(packed_argument(t, args, kPackedDaySize, "date"));
  if (packed != nullptr) return make_directly(t, type, TRY(unpack_day(t, packed)));
  return constructor<date_from_fields, "date(year, month, day)">(t, type, args);
}

Result<Ref<>> from_ordinal(Thread& t, Type& type, int ordinal) {
  if (ordinal < 1) return t.raise(exc::ValueError, "ordinal must be >= 1");
  if (ordinal > kLastOrdinal) {
    constexpr int kCycle = 146097;  // The days of 400 years.
    return t.raise(exc::ValueError, "year {} is out of range",
                   ordinal / kCycle * 400 + Day::from_ordinal(ordinal % kCycle).year);
  }
  return Date::make(t, type, Day::from_ordinal(ordinal));
}

Result<Ref<>> from_iso_calendar(Thread& t, Type& type, Object& given_year, Object& given_week, Object& given_day) {
  Size year = TRY(to_clamped_size(t, given_year)), week = TRY(to_clamped_size(t, given_week)),
       day = TRY(to_clamped_size(t, given_day));
  for (Size part : {year, week, day}) {
    if (part != static_cast<int>(part)) return t.raise(exc::ValueError, "ISO calendar component out of range");
  }
  if (year < kFirstYear || year > kLastYear) return t.raise(exc::ValueError, "Year is out of range: {}", year);
  if (!is_iso_week(static_cast<int>(year), static_cast<int>(week)))
    return t.raise(exc::ValueError, "Invalid week: {}", week);
  if (day < 1 || day > 7) return t.raise(exc::ValueError, "Invalid weekday: {} (range is [1, 7])", day);
  return from_ordinal(t, type, iso_year_start(static_cast<int>(year)) + static_cast<int>((week - 1) * 7 + day - 1));
}

Result<Ref<>> date_from_timestamp(Thread& t, Type& type, Object& timestamp) {
  int64_t wall = TRY(wall_seconds(t, TRY(timestamp_from(t, timestamp, true)).seconds, true));
  return Date::make(t, type, Day::from_ordinal(wall / kSecondsPerDay));
}

// Through time.time(), which programs replace in their tests.
Result<Ref<>> today(Thread& t, Type& type) {
  return call_method(t, type, "fromtimestamp", TRY(call(t, *TRY(import_attribute(t, "time", "time")))));
}

Result<Ref<>> move_date(Thread& t, Date& date, int64_t days) {
  int64_t ordinal = date.day.ordinal() + days;
  if (ordinal < 1 || ordinal > kLastOrdinal) return t.raise(exc::OverflowError, "date value out of range");
  return Date::make(t, *date.type, Day::from_ordinal(ordinal));
}

bool is_only_date(Object& object) { return is<Date>(object) && !is<DateTime>(object); }

Result<Ref<>> add_to_date(Thread& t, Object& left, Object& right) {
  if (is_only_date(left) && is<Delta>(right)) return move_date(t, left.as<Date>(), right.as<Delta>().days);
  if (is_only_date(right) && is<Delta>(left)) return move_date(t, right.as<Date>(), left.as<Delta>().days);
  return t.not_implemented();
}

Result<Ref<>> subtract_from_date(Thread& t, Object& left, Object& right) {
  if (!is_only_date(left)) return t.not_implemented();
  if (is<Delta>(right)) return move_date(t, left.as<Date>(), -right.as<Delta>().days);
  if (!is_only_date(right)) return t.not_implemented();
  return Delta::make(t, left.as<Date>().day.ordinal() - right.as<Date>().day.ordinal(), 0);
}

Result<Ref<>> compare_dates(Thread& t, Date& self, Object& other, CompareOp op) {
  if (!is<Date>(other)) return t.not_implemented();
  return t.boolean(satisfies(self.day.sort_key(), other.as<Date>().day.sort_key(), op));
}

Result<Hash> hash_date(Thread& t, Date& self) {
  if (self.cached_hash == -1) self.cached_hash = TRY(pack(t, &self.day, nullptr, false))->hash();
  return self.cached_hash;
}

Result<Ref<Tuple>> reduce_date(Thread& t, Date& self) {
  return reduce_packed(t, self, *TRY(pack(t, &self.day, nullptr, false)), nullptr);
}

Result<Ref<>> replace_in_date(Thread& t, Date& self, Object* year, Object* month, Object* day) {
  return make_directly(t, *self.type, TRY(replaced_day(t, self.day, year, month, day)));
}

Result<Ref<Str>> repr_date(Thread& t, Date& self) {
  return Str::format(t, "{}({}, {}, {})", *self.type, self.day.year, self.day.month, self.day.day);
}

Result<Ref<Str>> date_isoformat(Thread& t, Date& self) {
  StrBuilder out(t);
  append_day(out, self.day);
  return out.finish();
}

Result<Ref<>> strftime(Thread& t, Date& self, Str& format) {
  Ref<> fields = TRY(call_method(t, self, "timetuple"));
  auto* moment = cast_if<DateTime>(self);
  if (moment == nullptr) return format_by_directives(t, format, *fields, 0, nullptr, self);
  return format_by_directives(t, format, *fields, moment->clock.microsecond, moment->zone.get(), self);
}

Result<Ref<Str>> date_ctime(Thread& t, Date& self) { return format_like_ctime(t, self.day, {}); }
Result<Ref<>> date_time_tuple(Thread& t, Date& self) { return make_time_tuple(t, self.day, {}, -1); }
int to_ordinal(Thread&, Date& self) { return self.day.ordinal(); }
int weekday(Thread&, Date& self) { return self.day.weekday(); }
int iso_weekday(Thread&, Date& self) { return self.day.weekday() + 1; }

Result<void> add_date_limits(Thread& t, Type& type, Dict& attributes) {
  TRY(attributes.set(t, "min", TRY(Date::make(t, type, {kFirstYear, 1, 1}))));
  TRY(attributes.set(t, "max", TRY(Date::make(t, type, {kLastYear, 12, 31}))));
  return attributes.set(t, "resolution", TRY(Delta::make(t, 1, 0)));
}

constexpr Method kDateMethods[] = {
    class_method<today>("today($type, /)", "The present, in local time."),
    class_method<date_from_timestamp>("fromtimestamp($type, timestamp, /)", "The local date of a POSIX timestamp."),
    class_method<from_ordinal>("fromordinal($type, ordinal, /)", "The date with this number, 0001-01-01 being 1."),
    class_method<parse_iso_date>("fromisoformat($type, text, /)", "Read an ISO 8601 date."),
    class_method<from_iso_calendar>("fromisocalendar($type, /, year, week, day)", "The inverse of isocalendar()."),
    method<date_ctime>("ctime($self, /)"),
    method<strftime>("strftime($self, /, format)"),
    method<format_by_spec>("__format__($self, format, /)"),
    method<date_time_tuple>("timetuple($self, /)"),
    method<iso_calendar>("isocalendar($self, /)", "The ISO year, week and weekday."),
    method<date_isoformat>("isoformat($self, /)", "YYYY-MM-DD."),
    method<iso_weekday>("isoweekday($self, /)", "From 1 for Monday to 7 for Sunday."),
    method<weekday>("weekday($self, /)", "From 0 for Monday to 6 for Sunday."),
    method<to_ordinal>("toordinal($self, /)"),
    method<replace_in_date>("replace($self, /, year=?, month=?, day=?)"),
    method<reduce_date>("__reduce__($self, /)"),
};
constexpr Accessor kDateAccessors[] = {field<&Date::day, &Day::year>("year"), field<&Date::day, &Day::month>("month"),
                                       field<&Date::day, &Day::day>("day")};

}  // namespace

Result<Ref<>> Date::make(Thread& t, Type& type, Day day) {
  if (type.spec == &spec) return make_directly(t, type, day);
  return call(t, type, day.year, day.month, day.day);
}

constinit const TypeSpec Date::spec = {
    .name = "datetime.date",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Date>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_date;
          s.repr = slot<repr_date>;
          s.str = str_by_isoformat;
          s.hash = slot<hash_date>;
          s.compare = slot<compare_dates>;
          s[BinaryOp::Add] = add_to_date;
          s[BinaryOp::Subtract] = subtract_from_date;
        },
    .methods = kDateMethods,
    .accessors = kDateAccessors,
    .populate = add_date_limits,
    .doc = "A day of the Gregorian calendar: date(year, month, day).",
};

}  // namespace imugi::datetime
