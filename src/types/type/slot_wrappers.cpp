// A native type's slots as attributes: `list.__len__` is a slot wrapper, and `[].__len__` a method-wrapper.
#include "base/hash.h"
#include "bind/bind.h"
#include "object/type_setup.h"
#include "types/exceptions/exceptions.h"
#include "types/names.h"
#include "types/type/slot_dispatch.h"
#include "types/type/special_methods.h"

namespace imugi {

namespace {

template <class Slot>
Slot as_slot(AnySlot any) {
  return reinterpret_cast<Slot>(any);
}

Result<void> check_wrapper_count(Thread& t, SlotForm form, Size count) {
  using enum SlotForm;
  if (form == Get || form == Power || form == ReflectedPower) return check_argument_count(t, "", count, 1, 2);
  Size wanted = form == SetAttribute || form == Set ? 2 : form <= Length || form == Finalize ? 0 : 1;
  if (count == wanted) return {};
  return t.raise(exc::TypeError, "{}expected {} argument{}, got {}", wanted == 2 ? " " : "", wanted,
                 wanted == 1 ? "" : "s", count);
}

Result<Ref<>> get_through(Thread& t, Descriptor& wrapper, Object& self, Str& name) {
  Result<Ref<>> value = wrapper.owner->slots.get_attribute(t, self, name);
  if (value.failed() && t.error_is(exc::AttributeError)) add_error_name(t, name, &self);
  return value;
}

// object.__setattr__ must not get around a native type's own rules, such as those of `type`.
Result<void> set_through(Thread& t, Descriptor& wrapper, Object& self, Object& name, Object* value) {
  auto set = wrapper.owner->slots.set_attribute;
  if (t.type(*self.type->native_spec).slots.set_attribute != set) {
    return t.raise(exc::TypeError, "can't apply this {} to {} object", *wrapper.name, *self.type);
  }
  return set(t, self, *Str::intern(t, retain(TRY(attribute_name(t, name)))), value);
}

Result<Ref<>> call_slot(Thread& t, Descriptor& wrapper, Object& self, const Args& args) {
  using enum SlotForm;
  const SpecialMethod& row = kSpecialMethods[wrapper.special];
  Slots& slots = wrapper.owner->slots;
  AnySlot any = slot_at(slots, row.offset);
  if (row.form == Call) return slots.call(t, self, args);
  if (row.form == Init) return to_object(t, slots.init(t, self, args));
  if (args.keywords != nullptr) return t.raise(exc::TypeError, "wrapper {}() takes no keyword arguments", row.name);
  TRY(check_wrapper_count(t, row.form, args.count));
  Object& second = args.count > 1 ? args[1] : *t.singletons.none;
  switch (row.form) {
    case Next:
      if (Ref<> item = TRY(slots.next(t, self))) return item;
      return t.raise(exc::StopIteration);
    case Hash: return to_object(t, slots.hash(t, self));
    case Truth: return to_object(t, slots.truth(t, self));
    case Length: return to_object(t, slots.length(t, self));
    case Finalize: slots.finalize(t, self); return t.has_error() ? Result<Ref<>>(Failure{}) : t.none();
    case Compare: return slots.compare(t, self, args[0], row.comparison);
    case GetAttribute: return get_through(t, wrapper, self, *TRY(attribute_name(t, args[0])));
    case SetAttribute: return to_object(t, set_through(t, wrapper, self, args[0], &second));
    case DeleteAttribute: return to_object(t, set_through(t, wrapper, self, args[0], nullptr));
    case Get:
      if (t.is_none(args[0]) && t.is_none(second)) return t.raise(exc::TypeError, "__get__(None, None) is invalid");
      return slots.descriptor_get(t, self, t.is_none(args[0]) ? nullptr : &args[0],
                                  t.is_none(second) ? nullptr : &second);
    case Set:
    case Delete:
      return to_object(t,
                       as_slot<decltype(slots.set_item)>(any)(t, self, args[0], row.form == Set ? &second : nullptr));
    case Binary: return as_slot<BinarySlot>(any)(t, self, args[0]);
    case Reflected: return as_slot<BinarySlot>(any)(t, args[0], self);
    case Power: return as_slot<TernarySlot>(any)(t, self, args[0], second);
    case ReflectedPower: return as_slot<TernarySlot>(any)(t, args[0], self, second);
    case Repeat: return as_slot<RepeatSlot>(any)(t, self, TRY(to_size(t, args[0])));
    case Contains: return to_object(t, slots.contains(t, self, args[0]));
    default: return as_slot<UnarySlot>(any)(t, self);
  }
}

struct BoundSlot : Object {
  static const TypeSpec spec;
  Field<Descriptor> wrapper;
  Field<> self;
  void edges(auto& visit) { visit(wrapper, self); }
};

Descriptor& wrapper_of(Object& object) {
  return is_exact<BoundSlot>(object) ? *object.as<BoundSlot>().wrapper : object.as<Descriptor>();
}

Str& wrapper_name(Thread&, Object& self) { return *wrapper_of(self).name; }
Type& wrapper_owner(Thread&, Object& self) { return *wrapper_of(self).owner; }

const char* wrapper_doc(Thread&, Object& self) {
  using enum SlotForm;
  const SpecialMethod& row = kSpecialMethods[wrapper_of(self).special];
  if (row.offset == IMUGI_SLOT(get_item)) return "Return self[key].";
  bool is_item = row.offset == IMUGI_SLOT(set_item);
  switch (row.form) {
    case Unary: return "Apply to self the operation that this method is named for.";
    case Next: return "Return the next item, or raise StopIteration.";
    case Hash: return "Return hash(self).";
    case Truth: return "Return bool(self).";
    case Length: return "Return len(self).";
    case Call: return "Call self with these arguments.";
    case Init: return "Set up a new instance. The class's own help gives the parameters.";
    case Finalize: return "Tidy up just before self is destroyed.";
    case Compare: return "Compare self with value, or return NotImplemented.";
    case GetAttribute: return "Read the attribute with this name.";
    case SetAttribute: return "Set the attribute with this name.";
    case DeleteAttribute: return "Delete the attribute with this name.";
    case Get: return "Read, from instance or its class, the attribute that self describes.";
    case Set: return is_item ? "Do self[key] = value." : "Set, on instance, the attribute that self describes.";
    case Delete: return is_item ? "Do del self[key]." : "Delete, from instance, the attribute that self describes.";
    case Contains: return "Tell whether key is in self.";
    case Repeat: return "Repeat the items this many times.";
    case Reflected:
    case ReflectedPower: return "Apply this method's operator, with self as its right operand.";
    default: return "Apply this method's operator, with self as its left operand.";
  }
}

Result<Ref<Str>> wrapper_qualified_name(Thread& t, Object& self) {
  return Str::format(t, "{}.{}", *wrapper_of(self).owner->qualified_name, *wrapper_of(self).name);
}

const char* wrapper_signature(Thread&, Object& self) {
  using enum SlotForm;
  const SpecialMethod& row = kSpecialMethods[wrapper_of(self).special];
  bool is_item = row.offset == IMUGI_SLOT(get_item) || row.offset == IMUGI_SLOT(set_item) || row.form == Contains;
  switch (row.form) {
    case Call:
    case Init: return "($self, /, *args, **kwargs)";
    case GetAttribute:
    case DeleteAttribute: return "($self, name, /)";
    case SetAttribute: return "($self, name, value, /)";
    case Get: return "($self, instance, owner=None, /)";
    case Set: return is_item ? "($self, key, value, /)" : "($self, instance, value, /)";
    case Delete: return is_item ? "($self, key, /)" : "($self, instance, /)";
    case Power:
    case ReflectedPower: return "($self, value, mod=None, /)";
    default: return is_item ? "($self, key, /)" : row.form <= Finalize ? "($self, /)" : "($self, value, /)";
  }
}

Result<Ref<Tuple>> reduce_wrapper(Thread& t, Object& self) {
  Object& holder = is_exact<BoundSlot>(self) ? *self.as<BoundSlot>().self : wrapper_owner(t, self);
  Ref<> getter = TRY(import_attribute(t, "builtins", "getattr"));
  return tuple_of(t, getter, TRY(tuple_of(t, holder, wrapper_name(t, self))));
}

Result<Ref<>> call_wrapper(Thread& t, Descriptor& self, const Args& args) {
  if (args.count == 0)
    return t.raise(exc::TypeError, "descriptor '{}' of '{}' object needs an argument", *self.name, *self.owner);
  if (!args[0].type->is_subtype_of(*self.owner)) {
    return t.raise(exc::TypeError, "descriptor '{}' requires a '{}' object but received a '{}'", *self.name,
                   *self.owner, *args[0].type);
  }
  return call_slot(t, self, args[0], args.without_first());
}

Result<Ref<>> bind_wrapper(Thread& t, Descriptor& self, Object* instance, Object*) {
  if (instance == nullptr) return retain(self);
  if (!instance->type->is_subtype_of(*self.owner)) {
    return t.raise(exc::TypeError, "descriptor '{}' for '{}' objects doesn't apply to a '{}' object", *self.name,
                   *self.owner, *instance->type);
  }
  auto bound = TRY(allocate<BoundSlot>(t));
  bound->wrapper = retain(self);
  bound->self = retain(instance);
  return bound;
}

Result<Ref<Str>> wrapper_repr(Thread& t, Descriptor& self) {
  return Str::format(t, "<slot wrapper '{}' of '{}' objects>", *self.name, *self.owner);
}

Result<Ref<>> call_bound_slot(Thread& t, BoundSlot& bound, const Args& args) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, " while calling a Python object");
  return call_slot(t, *bound.wrapper, *bound.self, args);
}

Result<Ref<Str>> bound_slot_repr(Thread& t, BoundSlot& bound) {
  return Str::format(t, "<method-wrapper '{}' of {} object at {}>", *bound.wrapper->name, *bound.self->type,
                     static_cast<const void*>(bound.self.get()));
}

Result<Ref<>> compare_bound_slots(Thread& t, BoundSlot& bound, Object& other, CompareOp op) {
  if (!is<BoundSlot>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  bool same = bound.wrapper.get() == other.as<BoundSlot>().wrapper.get() &&
              bound.self.get() == other.as<BoundSlot>().self.get();
  return t.boolean(same == (op == CompareOp::Equal));
}

Hash hash_bound_slot(Thread&, BoundSlot& bound) {
  return finish_hash(hash_pointer(bound.self.get()) ^ hash_pointer(bound.wrapper.get()));
}

constexpr Method kWrapperMethods[] = {method<reduce_wrapper>("__reduce__($self, /)")};

#define IMUGI_WRAPPER_ACCESSORS                                                                            \
  getter<wrapper_name>("__name__"), getter<wrapper_owner>("__objclass__"), getter<wrapper_doc>("__doc__"), \
      getter<wrapper_qualified_name>("__qualname__"), getter<wrapper_signature>("__text_signature__")
constexpr Accessor kWrapperAccessors[] = {IMUGI_WRAPPER_ACCESSORS};
constexpr Accessor kBoundSlotAccessors[] = {IMUGI_WRAPPER_ACCESSORS, member<&BoundSlot::self>("__self__")};
#undef IMUGI_WRAPPER_ACCESSORS

constinit const TypeSpec BoundSlot::spec = {
    .name = "method-wrapper",
    .layout = layout_of<BoundSlot>(),
    .slots =
        [](Slots& s) {
          s.call = slot<call_bound_slot>;
          s.repr = slot<bound_slot_repr>;
          s.compare = slot<compare_bound_slots>;
          s.hash = slot<hash_bound_slot>;
        },
    .methods = kWrapperMethods,
    .accessors = kBoundSlotAccessors,
};

Result<Ref<>> call_new(Thread& t, Type& type, const Args& args) {
  if (args.count == 0) return t.raise(exc::TypeError, "{}.__new__(): not enough arguments", type);
  auto* subtype = cast_if<Type>(args[0]);
  if (subtype == nullptr)
    return t.raise(exc::TypeError, "{}.__new__(X): X is not a type object ({})", type, *args[0].type);
  if (!subtype->is_subtype_of(type)) {
    return t.raise(exc::TypeError, "{0}.__new__({1}): {1} is not a subtype of {0}", type, *subtype);
  }
  if (type.slots.construct == nullptr) return t.raise(exc::TypeError, "cannot create '{}' instances", type);
  // Only its own native base knows how to make an instance's layout.
  Type& native = t.type(*subtype->native_spec);
  if (native.slots.construct != type.slots.construct) {
    return t.raise(exc::TypeError, "{}.__new__({}) is not safe, use {}.__new__()", type, *subtype, native);
  }
  return type.slots.construct(t, *subtype, args.without_first());
}

}  // namespace

constinit const Method kNewMethod = class_method<call_new>(
    "__new__($type, *args, **kwargs)", "Make an instance. The class's own help gives the parameters.");

constinit const TypeSpec kSlotWrapperSpec = {
    .name = "wrapper_descriptor",
    .flags = type_flag::kMethodLike,
    .layout = layout_of<Descriptor>(),
    .slots =
        [](Slots& s) {
          s.call = slot<call_wrapper>;
          s.repr = slot<wrapper_repr>;
          s.descriptor_get = slot<bind_wrapper>;
        },
    .methods = kWrapperMethods,
    .accessors = kWrapperAccessors,
};

Result<void> add_slot_wrappers(Thread& t, Type& type, Dict& dict) {
  Slots own = own_slots(*type.spec);
  if (own.construct != nullptr) TRY(dict.set(t, "__new__", TRY(NativeFunction::make(t, kNewMethod, &type))));
  for (const SpecialMethod& row : kSpecialMethods) {
    if (row.form == SlotForm::NoWrapper || slot_at(own, row.offset) == nullptr) continue;
    Str& name = t.name(Literal::from_table(row.name));
    if (row.form == SlotForm::Hash && own.hash == refuse_hash) {
      TRY(dict.set(t, name, t.none()));
      continue;
    }
    Ref<Descriptor> wrapper = TRY(Descriptor::make(t, *t.types.slot_wrapper, type, name));
    wrapper->special = static_cast<int32_t>(&row - kSpecialMethods);
    TRY(dict.set_default(t, name, *wrapper));
  }
  return {};
}

}  // namespace imugi
