// The gc module: a view of the cycle collector.
//
// Caches borrow from a class's dict, so the dict shows as part of its class, as inline attributes do of an instance.
// Only asking for the referents of `cls.__dict__` gives it out, and that class is never cached again.
#include <algorithm>

#include "bind/bind.h"
#include "object/code.h"
#include "object/interpreter.h"
#include "object/jit.h"
#include "object/type_setup.h"
#include "object/vector.h"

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
    TRY(numbers->set(t, "uncollectable", TRY(Int::make(t, 0))));
    TRY(all->append(t, std::move(numbers)));
  }
  return all;
}

// Native code may run Python code between making a tuple and filling it.
bool is_unfinished(Object& object) {
  return is<Tuple>(object) && std::count(object.as<Tuple>().begin(), object.as<Tuple>().end(), nullptr) != 0;
}

// A list of whatever `walk(Visitor&)` visits, and a program may safely see.
template <class Walk>
Result<Ref<List>> gather_objects(Thread& t, Walk walk) {
  Ref<List> found = TRY(List::make(t));
  Visitor gather(
      [](Object& object, void* list) {
        Thread& thread = running_thread(object);
        if (&object != list && !thread.has_error() && !is_unfinished(object))
          (void)static_cast<List*>(list)->append(thread, retain(object));
      },
      found.get());
  walk(gather);
  if (t.has_error()) return Failure{};
  return found;
}

// Every type, each after its base.
Result<Vector<Type*>> all_types(Thread& t) {
  Vector<Type*> types;
  TRY(types.push(t, t.types.object));
  for (Size i = 0; i < types.size(); ++i) {
    for (Type* subclass : std::span(types[i]->subclasses, types[i]->subclass_count)) {
      if (subclass->base.get() == types[i]) TRY(types.push(t, subclass));
    }
  }
  return types;
}

Result<Vector<Object*>> sorted_class_dicts(Thread& t) {
  Vector<Object*> dicts;
  for (Type* type : TRY(all_types(t))) TRY(dicts.push(t, type->attributes.get()));
  std::sort(dicts.begin(), dicts.end());
  return dicts;
}

void traverse_as_shown(Object& object, Visitor& visit) {
  if (!is<Type>(object)) return traverse(object, visit);
  Type& type = object.as<Type>();
  if (object.type->is_class()) visit.one(object.type);
  if (type.attributes) type.attributes->traverse(visit);
  visit(type.mro, type.bases, type.base);
}

// Only a mappingproxy, or a view or iterator got from one, can be the first to lead to a class's dict.
Result<void> expose_class_dicts(Thread& t, Object& holder) {
  if (holder.type->is_class() || holder.type->kind != Kind::Other || is<Function>(holder)) return {};
  Ref<List> held = TRY(gather_objects(t, [&](Visitor& visit) { traverse(holder, visit); }));
  for (Object* dict : *held) {
    if (!is_exact<Dict>(*dict)) continue;
    for (Type* type : TRY(all_types(t))) {
      if (type->attributes.get() != dict) continue;
      type->flags |= type_flag::kExposedDict;
      type->modified();
    }
  }
  return {};
}

// A generation of -1 stands for all.
Result<Ref<List>> objects_of(Thread& t, Size generation) {
  reveal_everything(t);
  Ref<List> all = TRY(gather_objects(t, [&](Visitor& visit) {
    for (int i = 0; i < Collector::kGenerations; ++i) {
      if (generation == -1 || generation == i) t.collector.visit_generation(i, visit);
    }
  }));
  Vector<Object*> hidden = TRY(sorted_class_dicts(t));
  return gather_objects(t, [&](Visitor& visit) {
    for (Object* object : *all) {
      if (!is_exact<Dict>(*object) || !std::binary_search(hidden.begin(), hidden.end(), object)) visit.one(object);
    }
  });
}

Result<Ref<List>> tracked_objects(Thread& t, std::optional<Size> generation) {
  TRY(audit(t, "gc.get_objects", generation.value_or(-1)));
  if (generation >= Collector::kGenerations)
    return t.raise(exc::ValueError, "generation parameter must be less than the number of available generations (3)");
  if (generation.value_or(0) < -1) return t.raise(exc::ValueError, "generation parameter cannot be negative");
  return objects_of(t, generation.value_or(-1));
}

Result<Ref<List>> referents(Thread& t, Rest objects) {
  TRY(audit(t, "gc.get_referents", TRY(Tuple::from_items(t, objects))));
  for (Object* object : objects) {
    if (object->type->has(type_flag::kCollected)) TRY(expose_class_dicts(t, *object));
  }
  return gather_objects(t, [&](Visitor& visit) {
    for (Object* object : objects) {
      bool is_native_type = is<Type>(*object) && !object->as<Type>().is_class();
      if (object->type->has(type_flag::kCollected) && !is_native_type) traverse_as_shown(*object, visit);
    }
  });
}

Result<Ref<List>> referrers(Thread& t, Rest objects) {
  TRY(audit(t, "gc.get_referrers", TRY(Tuple::from_items(t, objects))));
  reveal_everything(t);
  struct Search {
    Vector<Object*> wanted;
    bool found = false;
  } search;
  TRY(search.wanted.append(t, objects.data(), objects.count()));
  std::ranges::sort(search.wanted);
  Visitor look(
      [](Object& object, void* context) {
        auto& [wanted, found] = *static_cast<Search*>(context);
        found |= std::ranges::binary_search(wanted, &object);
      },
      &search);
  Ref<List> candidates = TRY(objects_of(t, -1));
  Ref<List> holders = TRY(List::make(t));
  for (Object* candidate : *candidates) {
    bool is_argument_tuple = is<Tuple>(*candidate) && candidate->as<Tuple>().begin() == objects.data();
    traverse_as_shown(*candidate, look);
    if (std::exchange(search.found, false) && !is_argument_tuple) TRY(holders->append(t, retain(candidate)));
  }
  return holders;
}

constexpr Method kGcFunctions[] = {
    function<set_collector_enabled<true>>("enable()", "Let the cycle collector run by itself."),
    function<set_collector_enabled<false>>("disable()", "Stop the cycle collector from running by itself."),
    function<is_collector_enabled>("isenabled()", "Tell whether the cycle collector runs by itself."),
    function<collect_now>("collect(generation=2)",
                          "Collect this generation and the younger ones; count the unreachable objects."),
    function<get_collector_debug>("get_debug()", "Return the DEBUG_ flags that are set."),
    function<set_collector_debug>("set_debug(flags, /)", "Set the DEBUG_ flags."),
    function<by_generation<&Collector::Generation::count>>("get_count()",
                                                           "Return each generation's progress towards its threshold."),
    function<by_generation<&Collector::Generation::threshold>>("get_threshold()",
                                                               "Return each generation's threshold."),
    function<set_thresholds>("set_threshold(threshold0, threshold1=?, threshold2=?, /)",
                             "Set how often each generation is collected."),
    function<collector_statistics>("get_stats()", "Return a dict of totals for each generation."),
    function<tracked_objects>("get_objects(generation=None)", "List the tracked objects, of one generation or of all."),
    function<referents>("get_referents(*objs)", "List the objects that these refer to."),
    function<referrers>("get_referrers(*objs)", "List the tracked objects that refer to any of these."),
    function<is_object_tracked>("is_tracked(obj, /)", "Tell whether the collector watches the object."),
    function<is_object_finalized>("is_finalized(obj, /)", "Tell whether the object's __del__ has run."),
    function<freeze_objects>("freeze()", "Leave all the objects tracked now out of later collections."),
    function<unfreeze_objects>("unfreeze()", "Put the frozen objects back in the oldest generation."),
    function<count_frozen_objects>("get_freeze_count()", "Count the frozen objects."),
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
