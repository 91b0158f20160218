// _weakref: the module of the types in types/weakref.
#include "types/weakref/weakref.h"

#include "bind/bind.h"

namespace imugi {
namespace {

Result<Ref<List>> weak_references_to(Thread& t, Object& object) {
  Ref<List> all = TRY(List::make(t));
  WeakList* list = weak_list(object);
  for (WeakReference* step = list != nullptr ? list->first : nullptr; step != nullptr; step = step->next) {
    if (step->refcount > 0) TRY(all->append(t, retain(step)));  // A dying one leaves the list only at its very end.
  }
  return all;
}

Result<Size> count_weak_references(Thread& t, Object& object) { return TRY(weak_references_to(t, object))->size; }

// In one step, so that another thread cannot put a live reference there in between.
Result<void> remove_dead_weak_reference(Thread& t, Dict& dict, Object& key) {
  Size position = TRY(dict.position_of(t, key, TRY(hash(t, key))));
  if (position < 0) return {};
  auto* reference = cast_if<WeakReference>(*dict.entry(position).value);
  if (reference == nullptr) return t.raise(exc::TypeError, "not a weakref");
  if (reference->get() == nullptr) dict.take(position);
  return {};
}

constexpr Method kWeakrefFunctions[] = {
    function<make_weak_proxy>("proxy(object, callback=?, /)"),
    function<weak_references_to>("getweakrefs(object, /)"),
    function<count_weak_references>("getweakrefcount(object, /)"),
    function<remove_dead_weak_reference>("_remove_dead_weakref(dct, key, /)"),
};

Result<void> set_up_weakref(Thread& t, Module& module) {
  TRY(module.add(t, "ref", t.type(kWeakReferenceSpec)));
  return module.add_types(t, {&kWeakReferenceSpec, &kWeakProxySpec, &kCallableWeakProxySpec});
}

}  // namespace

extern constinit const ModuleSpec kWeakrefModule = {"_weakref", kWeakrefFunctions, set_up_weakref};

}  // namespace imugi
