// time: a reading of the clock, on no particular day.
#include "modules/datetime/datetime.h"

namespace imugi::datetime {
namespace {

Result<Ref<>> make_directly(Thread& t, Type& type, Clock clock, Object* zone) {
  Ref<Time> self = TRY(allocate<Time>(t, type));
  self->clock = clock;
  self->zone = retain(zone);
  return self;
}

Result<Ref<>> time_from_fields(Thread& t, Type& type, int hour, int minute, int second, int microsecond, Object& zone,
                               int fold) {
  Clock clock = TRY(checked_clock(t, hour, minute, second, microsecond, fold));
  return make_directly(t, type, clock, TRY(checked_zone(t, zone)));
}

Result<Ref<>> construct_time(Thread& t, Type& type, const Args& args) {
  if (const uint8_t* packed = TRY(packed_argument(t, args, kPackedClockSize, "time"))) {
    Object* zone = TRY(unpacked_zone(t, args));
    return make_directly(t, type, unpack_clock(packed), zone);
  }
  return constructor<time_from_fields, "time(hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0)">(
      t, type, args);
}

Result<Ref<>> replace_in_time(Thread& t, Time& self, Object* hour, Object* minute, Object* second, Object* microsecond,
                              Object* zone, Object* fold) {
  Clock clock = TRY(replaced_clock(t, self.clock, hour, minute, second, microsecond, fold));
  return make_directly(t, *self.type, clock, zone != nullptr ? TRY(checked_zone(t, *zone)) : self.zone.get());
}

Result<Offset> offset_of(Thread& t, Time& self) { return utc_offset(t, self.zone.get(), *t.singletons.none); }
Result<Ref<>> time_utcoffset(Thread& t, Time& self) {
  return to_object(t, ask_offset(t, self.zone.get(), "utcoffset", *t.singletons.none));
}
Result<Ref<>> time_dst(Thread& t, Time& self) {
  return to_object(t, ask_offset(t, self.zone.get(), "dst", *t.singletons.none));
}
Result<Ref<>> time_tzname(Thread& t, Time& self) {
  return to_object(t, ask_name(t, self.zone.get(), *t.singletons.none));
}
Object* zone_of_time(Thread&, Time& self) { return self.zone.get(); }

Result<Ref<>> compare_times(Thread& t, Time& self, Object& object, CompareOp op) {
  auto* other = cast_if<Time>(object);
  if (other == nullptr) return t.not_implemented();
  if (self.zone.get() == other->zone.get())
    return t.boolean(satisfies(self.clock.elapsed(), other->clock.elapsed(), op));
  Offset own = TRY(offset_of(t, self));
  return compare_with_offsets(t, self.clock.elapsed(), own, other->clock.elapsed(), TRY(offset_of(t, *other)), op,
                              "times");
}

Result<Hash> hash_time(Thread& t, Time& self) {
  if (self.cached_hash != -1) return self.cached_hash;
  Offset offset = TRY(offset_of(t, self));
  if (offset) return self.cached_hash = TRY(hash_of_instant(t, self.clock.elapsed() - *offset));
  return self.cached_hash = TRY(pack(t, nullptr, &self.clock, false))->hash();
}

Result<Ref<Tuple>> reduce_time_for(Thread& t, Time& self, int protocol) {
  return reduce_packed(t, self, *TRY(pack(t, nullptr, &self.clock, protocol > 3)), self.zone.get());
}
Result<Ref<Tuple>> reduce_time(Thread& t, Time& self) { return reduce_time_for(t, self, 2); }

Result<Ref<Str>> repr_time(Thread& t, Time& self) {
  StrBuilder out(t);
  out.append(self.type->name());
  out.append('(');
  append_clock_arguments(out, self.clock);
  if (self.zone) {
    out.append_ascii(", tzinfo=");
    TRY(out.append_repr(*self.zone));
  }
  out.append_ascii(self.clock.fold != 0 ? ", fold=1)" : ")");
  return out.finish();
}

Result<Ref<Str>> time_isoformat(Thread& t, Time& self, std::string_view precision) {
  StrBuilder out(t);
  TRY(append_clock(t, out, self.clock, precision));
  append_offset(out, TRY(offset_of(t, self)), ":");
  return out.finish();
}

Result<Ref<>> time_strftime(Thread& t, Time& self, Str& format) {
  Ref<Tuple> fields = TRY(tuple_of(t, 1900, 1, 1, self.clock.hour, self.clock.minute, self.clock.second, 0, 1, -1));
  return format_by_directives(t, format, *fields, self.clock.microsecond, self.zone.get(), *t.singletons.none);
}

Result<void> add_time_limits(Thread& t, Type& type, Dict& attributes) {
  TRY(attributes.set(t, "min", TRY(make_directly(t, type, {}, nullptr))));
  TRY(attributes.set(t, "max", TRY(make_directly(t, type, Clock::from_elapsed(kDay - 1), nullptr))));
  return attributes.set(t, "resolution", TRY(Delta::make(t, 0, 1)));
}

constexpr Method kTimeMethods[] = {
    class_method<parse_iso_time>("fromisoformat($type, text, /)", "Read an ISO 8601 time."),
    method<time_isoformat>("isoformat($self, /, timespec='auto')", "HH:MM:SS, with any fraction and offset."),
    method<time_strftime>("strftime($self, /, format)"),
    method<format_by_spec>("__format__($self, format, /)"),
    method<time_utcoffset>("utcoffset($self, /)"),
    method<time_dst>("dst($self, /)"),
    method<time_tzname>("tzname($self, /)"),
    method<replace_in_time>("replace($self, /, hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?)"),
    method<reduce_time_for>("__reduce_ex__($self, protocol, /)"),
    method<reduce_time>("__reduce__($self, /)"),
};
constexpr Accessor kTimeAccessors[] = {
    field<&Time::clock, &Clock::hour>("hour"),     field<&Time::clock, &Clock::minute>("minute"),
    field<&Time::clock, &Clock::second>("second"), field<&Time::clock, &Clock::microsecond>("microsecond"),
    field<&Time::clock, &Clock::fold>("fold"),     getter<zone_of_time>("tzinfo"),
};

}  // namespace

Result<Ref<>> Time::make(Thread& t, Type& type, Clock clock, Object* zone) {
  if (type.spec == &spec) return make_directly(t, type, clock, zone);
  return call(t, type, clock.hour, clock.minute, clock.second, clock.microsecond, zone);
}

constinit const TypeSpec Time::spec = {
    .name = "datetime.time",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Time>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_time;
          s.repr = slot<repr_time>;
          s.str = str_by_isoformat;
          s.hash = slot<hash_time>;
          s.compare = slot<compare_times>;
        },
    .methods = kTimeMethods,
    .accessors = kTimeAccessors,
    .populate = add_time_limits,
    .doc = "A time of day, with or without a zone.",
};

}  // namespace imugi::datetime
