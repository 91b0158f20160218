// tzinfo and timezone, and the checked way of asking any zone a question.
#include "modules/datetime/datetime.h"

namespace imugi::datetime {
namespace {

bool is_offset(Delta& delta) { return delta.total() > -kDay && delta.total() < kDay; }
int64_t length_of(Delta& offset) { return static_cast<int64_t>(offset.total()); }

// --- tzinfo ---

Result<void> missing_tzname(Thread& t, Object&, Object&) {
  return t.raise(exc::NotImplementedError, "a tzinfo subclass must implement tzname()");
}
Result<void> missing_utcoffset(Thread& t, Object&, Object&) {
  return t.raise(exc::NotImplementedError, "a tzinfo subclass must implement utcoffset()");
}
Result<void> missing_dst(Thread& t, Object&, Object&) {
  return t.raise(exc::NotImplementedError, "a tzinfo subclass must implement dst()");
}

Result<DateTime*> moment_in(Thread& t, Object& zone, Object& given) {
  if (!is<DateTime>(given)) return t.raise(exc::TypeError, "fromutc: argument must be a datetime");
  if (given.as<DateTime>().zone.get() != &zone) return t.raise(exc::ValueError, "fromutc: dt.tzinfo is not self");
  return &given.as<DateTime>();
}

Result<Ref<>> from_utc(Thread& t, Object& self, Object& given) {
  DateTime& moment = *TRY(moment_in(t, self, given));
  Ref<Delta> offset = TRY(ask_offset(t, &self, "utcoffset", moment));
  if (!offset) return t.raise(exc::ValueError, "fromutc: non-None utcoffset() result required");
  Ref<Delta> saving = TRY(ask_offset(t, &self, "dst", moment));
  if (!saving) return t.raise(exc::ValueError, "fromutc: non-None dst() result required");
  int64_t standard = moment.instant() + length_of(*offset) - length_of(*saving);
  Ref<> result = TRY(DateTime::at(t, *moment.type, standard, &self));
  saving = TRY(ask_offset(t, &self, "dst", *result));
  if (!saving) return t.raise(exc::ValueError, "fromutc: tz.dst() gave inconsistent results; cannot convert");
  if (saving->total() == 0) return result;
  return DateTime::at(t, *moment.type, standard + length_of(*saving), &self);
}

Result<Ref<Tuple>> reduce_zone(Thread& t, Object& self) {
  Ref<> get_arguments = TRY(find_attribute(t, self, "__getinitargs__"));
  Ref<> arguments = get_arguments ? TRY(call(t, *get_arguments)) : Ref<>(retain(t.singletons.empty_tuple));
  return tuple_of(t, self.type, arguments, TRY(call_method(t, self, "__getstate__")));
}

constexpr Method kZoneBaseMethods[] = {
    method<missing_tzname>("tzname($self, dt, /)", "The zone's name at this time."),
    method<missing_utcoffset>("utcoffset($self, dt, /)", "How far ahead of UTC the zone is at this time."),
    method<missing_dst>("dst($self, dt, /)", "How much of that offset is daylight saving."),
    method<from_utc>("fromutc($self, dt, /)", "The local time for a time in UTC."),
    method<reduce_zone>("__reduce__($self, /)"),
};

// --- timezone ---

struct Universal {
  Ref<> zone;
};

Result<Ref<>> allocate_fixed(Thread& t, Delta& offset, Str* name) {
  Ref<FixedZone> self = TRY(allocate<FixedZone>(t));
  self->offset = retain(offset);
  self->name = retain(name);
  return self;
}

Result<Ref<>> construct_fixed(Thread& t, Type&, Delta& offset, Object* name) {
  if (name != nullptr && !is<Str>(*name))
    return t.raise(exc::TypeError, "timezone() argument 2 must be str, not {}",
                   t.is_none(*name) ? "None" : name->type->name());
  return FixedZone::make(t, offset, static_cast<Str*>(name));
}

Result<void> check_moment(Thread& t, Object& moment, const char* method) {
  if (t.is_none(moment) || is<DateTime>(moment)) return {};
  return t.raise(exc::TypeError, "{}(dt) argument must be a datetime instance or None, not {}", method, *moment.type);
}

Result<Ref<Str>> str_fixed(Thread& t, FixedZone& self) {
  if (self.name) return retain(self.name);
  StrBuilder out(t);
  out.append_ascii("UTC");
  if (self.offset->total() != 0) append_offset(out, length_of(*self.offset), ":");
  return out.finish();
}

Result<Ref<Str>> repr_fixed(Thread& t, FixedZone& self) {
  if (&self == TRY(FixedZone::utc(t))) return Str::format(t, "{}.utc", *self.type);
  if (!self.name) return Str::format(t, "{}({})", *self.type, Repr{*self.offset});
  return Str::format(t, "{}({}, {})", *self.type, Repr{*self.offset}, Repr{*self.name});
}

Result<Ref<Str>> fixed_tzname(Thread& t, FixedZone& self, Object& moment) {
  TRY(check_moment(t, moment, "tzname"));
  return str_fixed(t, self);
}

Result<Ref<Delta>> fixed_utcoffset(Thread& t, FixedZone& self, Object& moment) {
  TRY(check_moment(t, moment, "utcoffset"));
  return retain(self.offset);
}

Result<void> fixed_dst(Thread& t, FixedZone&, Object& moment) { return check_moment(t, moment, "dst"); }

Result<Ref<>> fixed_from_utc(Thread& t, FixedZone& self, Object& given) {
  DateTime& moment = *TRY(moment_in(t, self, given));
  return DateTime::at(t, *moment.type, moment.instant() + length_of(*self.offset), &self);
}

Result<Ref<Tuple>> fixed_arguments(Thread& t, FixedZone& self) {
  return self.name ? tuple_of(t, self.offset, self.name) : tuple_of(t, self.offset);
}
Result<Hash> hash_fixed(Thread& t, FixedZone& self) { return hash_of_instant(t, length_of(*self.offset)); }

Result<Ref<>> compare_fixed(Thread& t, FixedZone& self, Object& other, CompareOp op) {
  if (!is<FixedZone>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  return t.boolean(satisfies(self.offset->total(), other.as<FixedZone>().offset->total(), op));
}

Result<void> add_fixed_zones(Thread& t, Type&, Dict& attributes) {
  TRY(attributes.set(t, "utc", retain(TRY(FixedZone::utc(t)))));
  TRY(attributes.set(t, "min", TRY(allocate_fixed(t, *TRY(Delta::make(t, -1, kMinute)), nullptr))));
  return attributes.set(t, "max", TRY(allocate_fixed(t, *TRY(Delta::make(t, 1, -kMinute)), nullptr)));
}

constexpr Method kFixedZoneMethods[] = {
    method<fixed_tzname>("tzname($self, dt, /)"),
    method<fixed_utcoffset>("utcoffset($self, dt, /)"),
    method<fixed_dst>("dst($self, dt, /)"),
    method<fixed_from_utc>("fromutc($self, dt, /)"),
    method<fixed_arguments>("__getinitargs__($self, /)"),
};

constexpr char kOffsetRange[] =
    "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)";

}  // namespace

Result<Object*> FixedZone::utc(Thread& t) {
  Ref<>& zone = t.state<Universal>().zone;
  if (!zone) zone = TRY(allocate_fixed(t, *TRY(Delta::make(t, 0, 0)), nullptr));
  return zone.get();
}

Result<Ref<>> FixedZone::make(Thread& t, Delta& offset, Str* name) {
  if (name == nullptr && offset.total() == 0) return retain(TRY(utc(t)));
  if (!is_offset(offset)) return t.raise(exc::ValueError, "{}, not {}.", +kOffsetRange, Repr{offset});
  return allocate_fixed(t, offset, name);
}

Result<Ref<Delta>> ask_offset(Thread& t, Object* zone, Literal method, Object& moment) {
  if (zone == nullptr) return nullptr;
  Ref<> answer = TRY(call_method(t, *zone, method, moment));
  if (t.is_none(*answer)) return nullptr;
  if (!is<Delta>(*answer))
    return t.raise(exc::TypeError, "tzinfo.{}() must return None or timedelta, not '{}'", method.text, *answer->type);
  if (!is_offset(answer->as<Delta>())) return t.raise(exc::ValueError, "{}.", +kOffsetRange);
  return answer.cast<Delta>();
}

Result<Offset> utc_offset(Thread& t, Object* zone, Object& moment) {
  if (zone != nullptr && is_exact<FixedZone>(*zone)) return length_of(*zone->as<FixedZone>().offset);
  Ref<Delta> offset = TRY(ask_offset(t, zone, "utcoffset", moment));
  return offset ? Offset(length_of(*offset)) : std::nullopt;
}

Result<Ref<Str>> ask_name(Thread& t, Object* zone, Object& moment) {
  if (zone == nullptr) return nullptr;
  Ref<> answer = TRY(call_method(t, *zone, "tzname", moment));
  if (t.is_none(*answer)) return nullptr;
  if (!is<Str>(*answer))
    return t.raise(exc::TypeError, "tzinfo.tzname() must return None or a string, not '{}'", *answer->type);
  return answer.cast<Str>();
}

Result<Ref<>> compare_with_offsets(Thread& t, int64_t left, Offset left_offset, int64_t right, Offset right_offset,
                                   CompareOp op, const char* kind) {
  if (left_offset.has_value() == right_offset.has_value())
    return t.boolean(satisfies(left - left_offset.value_or(0), right - right_offset.value_or(0), op));
  if (op == CompareOp::Equal || op == CompareOp::NotEqual) return t.boolean(op == CompareOp::NotEqual);
  return t.raise(exc::TypeError, "can't compare offset-naive and offset-aware {}", kind);
}

Result<Hash> hash_of_instant(Thread& t, int64_t instant) { return hash(t, *TRY(Delta::make(t, 0, instant))); }

constinit const TypeSpec kZoneBaseSpec = {
    .name = "datetime.tzinfo",
    .flags = type_flag::kBaseType,
    .slots = [](Slots& s) { s.construct = construct_empty<Object>; },
    .methods = kZoneBaseMethods,
    .doc = "The base class of time zones.",
};

constinit const TypeSpec FixedZone::spec = {
    .name = "datetime.timezone",
    .base = &kZoneBaseSpec,
    .layout = layout_of<FixedZone>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<construct_fixed, "timezone(offset, name=?)">;
          s.repr = slot<repr_fixed>;
          s.str = slot<str_fixed>;
          s.hash = slot<hash_fixed>;
          s.compare = slot<compare_fixed>;
        },
    .methods = kFixedZoneMethods,
    .populate = add_fixed_zones,
    .doc = "A zone at a fixed offset from UTC.",
};

}  // namespace imugi::datetime
