// _zonetable: the searches that zoneinfo makes for every conversion. lib/_zoneinfo.py fills the table in.
//
// Times after the last change of offset follow a yearly rule, if the zone has one, and are left to the library.
#include <algorithm>

#include "modules/datetime/datetime.h"
#include "object/vector.h"

namespace imugi::datetime {
namespace {

struct Period {
  Ref<Delta> offset, saving;
  Ref<Str> name;
};

struct ZoneTable : Object {
  static const TypeSpec spec;
  // When the offset changes: by the wall clock for each fold, and in UTC.
  static constexpr int kUniversal = 2;
  Vector<int64_t> changes[3];
  Vector<Period> periods;  // One before each change, then one for the last change, then one for ever after, if known.

  // Negative if the table does not reach that far.
  Size find(int clock, int64_t seconds) const {
    const Vector<int64_t>& times = changes[clock];
    if (!times.empty() && seconds <= times.back())
      return std::upper_bound(times.begin(), times.end(), seconds) - times.begin();
    return periods.size() == times.size() + 2 ? times.size() + 1 : -1;
  }
};

int64_t seconds_of(DateTime& moment) { return moment.instant() / kSecond - kEpochOrdinal * kSecondsPerDay; }

Result<void> set_table(Thread& t, ZoneTable& self, Tuple& first_fold, Tuple& second_fold, Tuple& universal,
                       Tuple& periods) {
  Vector<int64_t> changes[3];
  Vector<Period> checked;
  if (first_fold.size != universal.size || second_fold.size != universal.size || periods.size <= universal.size)
    return t.raise(exc::ValueError, "the columns of a zone's table differ in length");
  for (int clock = 0; Tuple * times : {&first_fold, &second_fold, &universal}) {
    for (Object* time : *times) TRY(changes[clock].push(t, TRY(to_clamped_size(t, *time))));
    ++clock;
  }
  for (Object* period : periods) {
    auto* row = cast_if<Tuple>(*period);
    if (row == nullptr || row->size != 3 || !is_exact<Delta>((*row)[0]) || !is_exact<Delta>((*row)[1]) ||
        !is_exact<Str>((*row)[2]))
      return t.raise(exc::TypeError, "a period is two timedeltas and a name");
    TRY(checked.push(t, {retain((*row)[0].as<Delta>()), retain((*row)[1].as<Delta>()), retain((*row)[2].as<Str>())}));
  }
  std::ranges::move(changes, self.changes);
  self.periods.swap(checked);
  return {};
}

template <auto Member, binding::SignatureText Name>
Result<Ref<>> look_up(Thread& t, ZoneTable& self, Object& given) {
  auto* moment = cast_if<DateTime>(given);
  Size index = moment != nullptr ? self.find(moment->clock.fold, seconds_of(*moment)) : -1;
  if (index >= 0) return retain(self.periods[index].*Member);
  return get_attribute(t, *TRY(call_method(t, self, "_find_trans", given)), Literal::from_table(Name.text));
}

Result<Ref<>> from_universal(Thread& t, ZoneTable& self, Object& given) {
  auto* moment = cast_if_exact<DateTime>(given);
  int64_t seconds = moment != nullptr ? seconds_of(*moment) : 0;
  Size index = moment != nullptr && moment->zone.get() == &self ? self.find(ZoneTable::kUniversal, seconds) : -1;
  if (index < 0) return call_method(t, self, "_fromutc_slowly", given);
  auto offset_in = [&](Size period) {
    return self.periods[period].offset->days * kSecondsPerDay + self.periods[period].offset->seconds;
  };
  const Vector<int64_t>& changes = self.changes[ZoneTable::kUniversal];
  Size passed = std::min(index, changes.size());
  bool is_repeated = passed > 0 && changes[passed - 1] > seconds - (offset_in(passed - 1) - offset_in(passed));
  Ref<> local = TRY(binary_operation(t, *moment, *self.periods[index].offset, BinaryOp::Add));
  local->as<DateTime>().clock.fold = is_repeated ? 1 : 0;
  return local;
}

constexpr Method kZoneTableMethods[] = {
    method<set_table>("_set_table($self, first_fold, second_fold, universal, periods, /)"),
    method<look_up<&Period::offset, "utcoff">>("utcoffset($self, dt, /)"),
    method<look_up<&Period::saving, "dstoff">>("dst($self, dt, /)"),
    method<look_up<&Period::name, "tzname">>("tzname($self, dt, /)"),
    method<from_universal>("fromutc($self, dt, /)"),
};

constinit const TypeSpec ZoneTable::spec = {
    .name = "_zonetable.ZoneTable",
    .base = &kZoneBaseSpec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<ZoneTable>(),
    .slots = [](Slots& s) { s.construct = construct_empty<ZoneTable>; },
    .methods = kZoneTableMethods,
};

Result<void> set_up_zone_table(Thread& t, Module& module) { return module.add_types(t, {&ZoneTable::spec}); }

}  // namespace
}  // namespace imugi::datetime

namespace imugi {
extern constinit const ModuleSpec kZoneTableModule = {"_zonetable", {}, datetime::set_up_zone_table};
}
