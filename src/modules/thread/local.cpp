// _thread._local: an object with separate attributes for each thread.
//
// The attributes must go when either the object or the thread does. So the object owns one Share for each thread, and
// the thread's Tenant lists the same shares without owning them. The gc module can give out the dicts that hold these
// two, so what is found in them is checked.
#include "bind/bind.h"
#include "object/interpreter.h"
#include "types/weakref/weakref.h"

namespace imugi {

extern const TypeSpec kThreadLocalSpec;

namespace {

struct ThreadLocal : Object {
  Field<Dict> shares;  // By Tenant::key.
  Field<Tuple> arguments;
  Field<Dict> keywords;
  WeakList weak_references;
  void edges(auto& visit) { visit(shares, arguments, keywords); }
};

struct Share : Object {
  static const TypeSpec spec;
  Field<Dict> attributes;
  Field<WeakReference> owner;
  Share* next = nullptr;
  Share** link = nullptr;  // What points to this one, while it is listed.
  void edges(auto& visit) { visit(attributes, owner); }

  void unlist() {
    if (link == nullptr) return;
    if (next != nullptr) next->link = link;
    *std::exchange(link, nullptr) = next;
  }
  ~Share() { unlist(); }
};

struct Tenant : Object {
  static const TypeSpec spec;
  Ref<> key;  // A plain object, since a thread's id may be used again.
  Share* first = nullptr;

  ~Tenant() {
    while (Share* share = first) {
      share->unlist();
      auto* owner = static_cast<ThreadLocal*>(share->owner ? share->owner->get() : nullptr);
      if (owner != nullptr && owner->shares) retain(owner->shares)->pop(running_thread(*this), *key).or_null();
    }
  }
};

constinit const TypeSpec Share::spec = {.name = "_thread._local_share", .layout = layout_of<Share>()};
constinit const TypeSpec Tenant::spec = {.name = "_thread._local_tenant", .layout = layout_of<Tenant>()};

Result<Ref<Tenant>> current_tenant(Thread& t) {
  if (!t.locals) t.locals = TRY(Dict::make(t));
  if (Object* known = t.locals->find(t, "_local"); known != nullptr && is_exact<Tenant>(*known))
    return retain(known->as<Tenant>());
  auto tenant = TRY(allocate<Tenant>(t));
  tenant->key = TRY(call(t, *t.types.object));
  TRY(t.locals->set(t, "_local", retain(tenant)));
  return tenant;
}

Result<Ref<Dict>> add_share(Thread& t, ThreadLocal& self, Tenant& tenant) {
  auto share = TRY(allocate<Share>(t));
  share->attributes = TRY(Dict::make(t));
  share->owner = TRY(make_weak_reference(t, self));
  TRY(self.shares->set(t, *tenant.key, retain(share)));
  share->link = &tenant.first;
  share->next = std::exchange(tenant.first, share.get());
  if (share->next != nullptr) share->next->link = &share->next;
  return retain(share->attributes);
}

// On a thread's first visit, __init__ runs again with the original arguments.
Result<Ref<Dict>> own_attributes(Thread& t, ThreadLocal& self) {
  Ref<Tenant> tenant = TRY(current_tenant(t));
  if (Object* share = TRY(self.shares->get(t, *tenant->key)); share != nullptr && is_exact<Share>(*share))
    return retain(share->as<Share>().attributes);
  Ref<Dict> attributes = TRY(add_share(t, self, *tenant));
  if (self.type->slots.init == t.types.object->slots.init) return attributes;
  Ref<> init = find_special(t, self, "__init__").or_null();
  if (init && call_with_dict(t, *init, self.arguments->span(), self.keywords.get()).or_null()) return attributes;
  self.shares->pop(t, *tenant->key).or_null();
  return Failure{};
}

Result<Ref<>> construct_local(Thread& t, Type& type, const Args& args) {
  if (type.slots.init == t.types.object->slots.init && (args.count > 0 || args.keywords != nullptr)) {
    return t.raise(exc::TypeError, "Initialization arguments are not supported");
  }
  auto self = TRY(allocate<ThreadLocal>(t, type));
  self->shares = TRY(Dict::make(t));
  self->arguments = TRY(Tuple::from_items(t, {args.values, args.values + args.count}));
  self->keywords = TRY(keywords_as_dict(t, args));
  TRY(add_share(t, *self, *TRY(current_tenant(t))));
  return self;
}

bool has_data_descriptor(Thread& t, Type& type, Str& name) {
  Object* found = type.lookup(t, name);
  return found != nullptr && found->type->slots.descriptor_set != nullptr;
}

Result<Ref<>> local_get(Thread& t, ThreadLocal& self, Str& name) {
  Ref<Dict> attributes = TRY(own_attributes(t, self));
  if (name.equals("__dict__")) return attributes;
  Object* value = has_data_descriptor(t, *self.type, name) ? nullptr : attributes->find(t, name);
  return value != nullptr ? retain(*value) : generic_get_attribute(t, self, name);
}

Result<void> local_set(Thread& t, ThreadLocal& self, Str& name, Object* value) {
  Ref<Dict> attributes = TRY(own_attributes(t, self));
  if (name.equals("__dict__"))
    return t.raise(exc::AttributeError, "'{}' object attribute '__dict__' is read-only", *self.type);
  if (has_data_descriptor(t, *self.type, name)) return generic_set_attribute(t, self, name, value);
  if (value != nullptr) return attributes->set(t, name, retain(*value));
  if (TRY(attributes->pop(t, name))) return {};
  return t.raise(exc::AttributeError, "'{}' object has no attribute '{}'", *self.type, name);
}

void local_slots(Slots& s) {
  s.construct = construct_local;
  s.get_attribute = slot<local_get>;
  s.set_attribute = slot<local_set>;
}

}  // namespace

constinit const TypeSpec kThreadLocalSpec = {
    .name = "_thread._local",
    .flags = type_flag::kBaseType,
    .layout = layout_of<ThreadLocal>(),
    .slots = local_slots,
    .doc = "An object with separate attributes for each thread.",
};

}  // namespace imugi
