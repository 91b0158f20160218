// weakref.ref, and the sharing of references and proxies that have no callback.
#include "bind/bind.h"
#include "types/generic_alias.h"
#include "types/weakref/weakref.h"

namespace imugi {
namespace {

bool is_shareable(Type& type, Object* callback) { return !type.is_class() && callback == nullptr; }

// The shared reference heads the list, and the shared proxy follows it.
Result<Ref<WeakReference>> refer_weakly(Thread& t, Type& type, Object& target, Object* callback) {
  WeakList* list = weak_list(target);
  if (list == nullptr) return t.raise(exc::TypeError, "cannot create weak reference to '{}' object", *target.type);
  if (callback != nullptr && t.is_none(*callback)) callback = nullptr;
  bool is_shared = is_shareable(type, callback);
  WeakReference* after = nullptr;
  for (WeakReference* step = list->first; step != nullptr && is_shareable(*step->type, step->callback.get());
       step = step->next) {
    if (is_shared && step->type == &type && step->refcount > 0) return retain(step);
    if (!is_shared || type.spec != &kWeakReferenceSpec) after = step;
  }
  Ref<WeakReference> self = TRY(allocate<WeakReference>(t, type));
  self->callback = retain(callback);
  self->attach(target, after);
  return self;
}

// Keywords are left for a subclass's __init__.
Result<Ref<>> construct_weak_reference(Thread& t, Type& type, const Args& args) {
  TRY(check_argument_count(t, "__new__", args.count, 1, 2));
  return refer_weakly(t, type, args[0], args.count > 1 ? &args[1] : nullptr);
}

Result<void> init_weak_reference(Thread& t, Object&, const Args& args) {
  TRY(refuse_keywords(t, "ref", args));
  return check_argument_count(t, "__init__", args.count, 1, 2);
}

Object* dereference(Thread&, WeakReference& self) { return self.get(); }

Result<Hash> hash_weak_reference(Thread& t, WeakReference& self) {
  if (self.cached_hash != -1) return self.cached_hash;
  if (self.get() == nullptr) return t.raise(exc::TypeError, "weak object has gone away");
  return self.cached_hash = TRY(hash(t, *retain(self.get())));
}

Result<Ref<>> compare_weak_references(Thread& t, WeakReference& self, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !other.type->extends(kWeakReferenceSpec))
    return t.not_implemented();
  Ref<> mine = retain(self.get()), theirs = retain(other.as<WeakReference>().get());
  return mine && theirs ? compare(t, *mine, *theirs, op) : t.boolean((&self == &other) == (op == CompareOp::Equal));
}

Result<Ref<Str>> weak_reference_repr(Thread& t, WeakReference& self) {
  const void* address = &self;
  Ref<> target = retain(self.get());
  if (!target) return Str::format(t, "<weakref at {}; dead>", address);
  Ref<> name = TRY(find_attribute(t, *target, "__name__"));
  return Str::format(t,
                     name && is<Str>(*name) ? "<weakref at {}; to '{}' at {} ({})>" : "<weakref at {}; to '{}' at {}>",
                     address, *target->type, static_cast<const void*>(target.get()),
                     name && is<Str>(*name) ? name->as<Str>() : *t.singletons.empty_str);
}

constexpr Method kWeakReferenceMethods[] = {kClassGetItem};
constexpr Accessor kWeakReferenceAccessors[] = {member<&WeakReference::callback>("__callback__")};

}  // namespace

Result<Ref<WeakReference>> make_weak_reference(Thread& t, Object& target, Object* callback) {
  return refer_weakly(t, t.type(kWeakReferenceSpec), target, callback);
}

Result<Ref<WeakReference>> make_weak_proxy(Thread& t, Object& target, Object* callback) {
  return refer_weakly(t, t.type(is_callable(target) ? kCallableWeakProxySpec : kWeakProxySpec), target, callback);
}

constinit const TypeSpec kWeakReferenceSpec = {
    .name = "weakref.ReferenceType",
    .flags = type_flag::kBaseType,
    .layout = layout_of<WeakReference>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_weak_reference;
          s.init = init_weak_reference;
          s.call = caller<dereference, "weakref()">;
          s.hash = slot<hash_weak_reference>;
          s.compare = slot<compare_weak_references>;
          s.repr = slot<weak_reference_repr>;
        },
    .methods = kWeakReferenceMethods,
    .accessors = kWeakReferenceAccessors,
};

}  // namespace imugi
