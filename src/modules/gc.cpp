// The gc module: a view of the cycle collector.
#include <algorithm>

#include "bind/bind.h"
#include "object/interpreter.h"

namespace imugi {
namespace {

template <bool kEnabled>
void set_collector_enabled(Thread& t) {
  t.collector.enabled = kEnabled;
  t.collector.reschedule();
}

bool is_collector_enabled(Thread& t) { return t.collector.enabled; }
int get_collector_debug(Thread& t) { return t.collector.debug_flags; }
void set_collector_debug(Thread& t, int flags) { t.collector.debug_flags = flags; }
void freeze_objects(Thread& t) { t.collector.freeze(); }
void unfreeze_objects(Thread& t) { t.collector.unfreeze(); }
Size count_frozen_objects(Thread& t) { return t.collector.frozen_count(); }
bool is_object_tracked(Thread&, Object& object) { return Collector::is_tracked(object); }
bool is_object_finalized(Thread& t, Object& object) { return t.collector.was_finalized(object); }

Result<Size> collect_now(Thread& t, int generation) {
  if (generation < 0 || generation >= Collector::kGenerations) return t.raise(exc::ValueError, "invalid generation");
  return t.collector.collect(t, generation);
}

template <Size Collector::Generation::*kNumber>
Result<Ref<Tuple>> by_generation(Thread& t) {
  auto& [young, middle, old] = t.collector.generations;
  return tuple_of(t, young.*kNumber, middle.*kNumber, old.*kNumber);
}

void set_thresholds(Thread& t, int young, std::optional<int> middle, std::optional<int> old) {
  t.collector.generations[0].threshold = young;
  if (middle) t.collector.generations[1].threshold = *middle;
  if (old) t.collector.generations[2].threshold = *old;
  t.collector.reschedule();
}

Result<Ref<List>> collector_statistics(Thread& t) {
  Ref<List> all = TRY(List::make(t));
  for (const Collector::Generation& generation : t.collector.generations) {
    Ref<Dict> numbers = TRY(Dict::make(t));
    TRY(numbers->set(t, "collections", TRY(Int::make(t, generation.collections))));
    TRY(numbers->set(t, "collected", TRY(Int::make(t, generation.collected))));
    TRY(numbers->set(t, "uncollectable", TRY(Int::make(t, generation.uncollectable))));
    TRY(all->append(t, std::move(numbers)));
  }
  return all;
}

// A list of whatever `walk(Visitor&)` visits.
template <class Walk>
Result<Ref<List>> gather_objects(Thread& t, Walk walk) {
  Ref<List> found = TRY(List::make(t));
  Visitor gather(
      [](Object& object, void* list) {
        Thread& thread = running_thread(object);
        if (&object != list && !thread.has_error()) (void)static_cast<List*>(list)->append(thread, retain(object));
      },
      found.get());
  walk(gather);
  if (t.has_error()) return Failure{};
  return found;
}

Result<Ref<List>> tracked_objects(Thread& t, std::optional<Size> generation) {
  TRY(audit(t, "gc.get_objects", generation.value_or(-1)));
  if (generation >= Collector::kGenerations)
    return t.raise(exc::ValueError, "generation parameter must be less than the number of available generations (3)");
  if (generation.value_or(0) < -1) return t.raise(exc::ValueError, "generation parameter cannot be negative");
  return gather_objects(t, [&](Visitor& visit) {
    for (int i = 0; i < Collector::kGenerations; ++i) {
      if (generation.value_or(-1) == -1 || generation == i) t.collector.visit_generation(i, visit);
    }
  });
}

Result<Ref<List>> referents(Thread& t, Rest objects) {
  TRY(audit(t, "gc.get_referents", TRY(Tuple::from_items(t, objects))));
  return gather_objects(t, [&](Visitor& visit) {
    for (Object* object : objects) {
      if (object->type->has(type_flag::kCollected)) traverse(*object, visit);
    }
  });
}

Result<Ref<List>> referrers(Thread& t, Rest objects) {
  TRY(audit(t, "gc.get_referrers", TRY(Tuple::from_items(t, objects))));
  struct Search {
    Rest wanted;
    bool found = false;
  } search{objects};
  Visitor look(
      [](Object& object, void* context) {
        auto& [wanted, found] = *static_cast<Search*>(context);
        found |= std::find(wanted.begin(), wanted.end(), &object) != wanted.end();
      },
      &search);
  Ref<List> candidates = TRY(tracked_objects(t, std::nullopt));
  Ref<List> holders = TRY(List::make(t));
  for (Object* candidate : *candidates) {
    bool is_argument_tuple = is<Tuple>(*candidate) && candidate->as<Tuple>().begin() == objects.data();
    traverse(*candidate, look);
    if (std::exchange(search.found, false) && !is_argument_tuple) TRY(holders->append(t, retain(candidate)));
  }
  return holders;
}

constexpr Method kGcFunctions[] = {
    function<set_collector_enabled<true>>("enable()"),
    function<set_collector_enabled<false>>("disable()"),
    function<is_collector_enabled>("isenabled()"),
    function<collect_now>("collect(generation=2)"),
    function<get_collector_debug>("get_debug()"),
    function<set_collector_debug>("set_debug(flags, /)"),
    function<by_generation<&Collector::Generation::count>>("get_count()"),
    function<by_generation<&Collector::Generation::threshold>>("get_threshold()"),
    function<set_thresholds>("set_threshold(threshold0, threshold1=?, threshold2=?, /)"),
    function<collector_statistics>("get_stats()"),
    function<tracked_objects>("get_objects(generation=None)"),
    function<referents>("get_referents(*objs)"),
    function<referrers>("get_referrers(*objs)"),
    function<is_object_tracked>("is_tracked(obj, /)"),
    function<is_object_finalized>("is_finalized(obj, /)"),
    function<freeze_objects>("freeze()"),
    function<unfreeze_objects>("unfreeze()"),
    function<count_frozen_objects>("get_freeze_count()"),
};

constexpr Module::IntConstant kGcConstants[] = {{"DEBUG_STATS", 1},
                                                {"DEBUG_COLLECTABLE", 2},
                                                {"DEBUG_UNCOLLECTABLE", 4},
                                                {"DEBUG_SAVEALL", 32},
                                                {"DEBUG_LEAK", 38}};

Result<void> set_up_gc(Thread& t, Module& module) {
  if (!t.collector.garbage) t.collector.garbage = TRY(List::make(t));
  if (!t.collector.callbacks) t.collector.callbacks = TRY(List::make(t));
  TRY(module.add(t, "garbage", t.collector.garbage));
  TRY(module.add(t, "callbacks", t.collector.callbacks));
  return module.add_constants(t, kGcConstants);
}

}  // namespace

extern constinit const ModuleSpec kGcModule = {"gc", kGcFunctions, set_up_gc};

}  // namespace imugi
