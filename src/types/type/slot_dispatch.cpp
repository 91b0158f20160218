// The slots of a class, which look up and call its special methods.
#include "types/type/slot_dispatch.h"

#include <algorithm>

#include "bind/bind.h"
#include "object/code.h"
#include "object/exception.h"
#include "object/instance.h"
#include "object/subclasses.h"
#include "types/type/special_methods.h"

namespace imugi {

namespace {

template <class... Others>
Result<Ref<>> call_found(Thread& t, Object& method, Object& self, Others&... others) {
  Object* values[] = {&self, &others...};
  Args args{values, 1 + sizeof...(Others)};
  if (method.type == t.types.function) return t.interpreter.hooks.run_function(t, method.as<Function>(), args, nullptr);
  Ref<> held = retain(method);
  if (method.type->has(type_flag::kMethodLike)) return call_with(t, method, args);
  return call_with(t, *TRY(bind_descriptor(t, method, &self, *self.type)), args.without_first());
}

template <class... Others>
Result<Ref<>> call_special(Thread& t, Literal name, Object& self, Others&... others) {
  Object* method = self.type->lookup(t, name);
  if (method == nullptr) return t.raise_with(exc::AttributeError, t.name(name));
  return call_found(t, *method, self, others...);
}

Result<Ref<>> call_if_defined(Thread& t, Literal name, Object& self, Object& other) {
  Object* method = self.type->lookup(t, name);
  return method != nullptr ? call_found(t, *method, self, other) : t.not_implemented();
}

Result<Ref<>> call_special_with(Thread& t, Literal name, Object& self, const Args& args) {
  Recursion level(t);
  TRY(level.check(" while calling a Python object"));
  Ref<> method = retain(self.type->lookup(t, name));
  if (!method) return t.raise_with(exc::AttributeError, t.name(name));
  if (method->type->has(type_flag::kMethodLike)) return call_with_self(t, *method, self, args);
  return call_with(t, *TRY(bind_descriptor(t, *method, &self, *self.type)), args);
}

bool is_disabled(Thread& t, Object& self, Literal name) { return self.type->lookup(t, name) == t.singletons.none; }

template <binding::SignatureText Name>
Result<Ref<>> dispatch_unary(Thread& t, Object& self) {
  return call_special(t, Literal::from_table(Name.text), self);
}

template <binding::SignatureText Name>
Result<Ref<>> dispatch_binary(Thread& t, Object& self, Object& other) {
  return call_special(t, Literal::from_table(Name.text), self, other);
}

template <binding::SignatureText Set, binding::SignatureText Delete, class Key>
Result<void> dispatch_store(Thread& t, Object& self, Key& key, Object* value) {
  TRY(value != nullptr ? call_special(t, Literal::from_table(Set.text), self, key, *value)
                       : call_special(t, Literal::from_table(Delete.text), self, key));
  return {};
}

// One slot serves a method and its reflection, so it must find out which operands have it.
Result<Ref<>> dispatch_either(Thread& t, Object& left, Object& right, size_t offset, Literal name, Literal reflected) {
  auto dispatches = [&](Object& operand) {
    return slot_at(operand.type->slots, offset) == slot_at(const_cast<Slots&>(kDispatchingSlots), offset);
  };
  bool ask_right = left.type != right.type && dispatches(right);
  if (dispatches(left)) {
    if (ask_right && right.type->inherits_from(*left.type) &&
        right.type->lookup(t, reflected) != left.type->lookup(t, reflected)) {
      Ref<> answer = TRY(call_if_defined(t, reflected, right, left));
      if (!t.is_not_implemented(*answer)) return answer;
      ask_right = false;
    }
    Ref<> answer = TRY(call_if_defined(t, name, left, right));
    if (!t.is_not_implemented(*answer)) return answer;
  }
  return ask_right ? call_if_defined(t, reflected, right, left) : t.not_implemented();
}

Result<Ref<>> dispatch_power(Thread& t, Object& base, Object& exponent, Object& modulus) {
  if (t.is_none(modulus)) return dispatch_either(t, base, exponent, IMUGI_SLOT(power), "__pow__", "__rpow__");
  if (base.type->slots.power != dispatch_power) return t.not_implemented();
  return call_special(t, "__pow__", base, exponent, modulus);
}

Result<Ref<>> dispatch_construct(Thread& t, Type& type, const Args& args) {
  return call_with_self(t, *TRY(get_attribute(t, type, "__new__")), type, args);
}

Result<void> dispatch_init(Thread& t, Object& self, const Args& args) {
  Ref<> result = TRY(call_special_with(t, "__init__", self, args));
  if (!t.is_none(*result)) return t.raise(exc::TypeError, "__init__() should return None, not '{}'", *result->type);
  return {};
}

void dispatch_finalize(Thread& t, Object& self) {
  Ref<> method = retain(self.type->lookup(t, "__del__"));
  if (method && t.tripped == Limit::None && !call_found(t, *method, self).or_null()) t.report_unraisable(method.get());
}

Result<Hash> dispatch_hash(Thread& t, Object& self) {
  Ref<> result = TRY(call_special(t, "__hash__", self));
  if (!is<Int>(*result)) return t.raise(exc::TypeError, "__hash__ method should return an integer");
  std::optional<int64_t> value = result->as<Int>().to_int64();
  return !value ? t.types.integer->slots.hash(t, *result) : *value == -1 ? -2 : *value;
}

Result<Ref<>> dispatch_compare(Thread& t, Object& self, Object& other, CompareOp op) {
  static constexpr const char* kNames[] = {"__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"};
  Object* method = self.type->lookup(t, Literal::from_table(kNames[static_cast<int>(op)]));
  if (method == nullptr) return t.not_implemented();
  if (method->type->has(type_flag::kMethodLike)) return call_found(t, *method, self, other);
  // A comparison that cannot even be bound counts as missing.
  if (Ref<> bound = bind_descriptor(t, *method, &self, *self.type).or_null()) return call(t, *bound, other);
  if (!t.catch_error(exc::AttributeError)) return Failure{};
  return t.not_implemented();
}

Result<Ref<>> dispatch_get_attribute(Thread& t, Object& self, Str& name) {
  Ref<> fallback = retain(self.type->lookup(t, "__getattr__"));
  auto native = native_attribute_reader(t, *self.type);
  Maybe found = native == generic_get_attribute && fallback ? generic_find_attribute(t, self, name)
                : native != nullptr                         ? native(t, self, name)
                                                            : call_special(t, "__getattribute__", self, name);
  if (!fallback || (found.failed() && !t.catch_error(exc::AttributeError))) return found;
  if (Ref<> value = found.or_null()) return value;
  return call_found(t, *fallback, self, name);
}

Result<Ref<>> dispatch_descriptor_get(Thread& t, Object& self, Object* instance, Object* owner) {
  Ref<> method = retain(self.type->lookup(t, "__get__"));
  return method ? call(t, *method, self, instance, owner) : retain(self);
}

Result<Ref<>> dispatch_iter(Thread& t, Object& self) {
  if (is_disabled(t, self, "__iter__")) return t.raise(exc::TypeError, "'{}' object is not iterable", *self.type);
  return call_special(t, "__iter__", self);
}

Result<bool> dispatch_truth(Thread& t, Object& self) {
  Ref<> result = TRY(call_special(t, "__bool__", self));
  if (result->type != t.types.boolean)
    return t.raise(exc::TypeError, "__bool__ should return bool, returned {}", *result->type);
  return is_true(t, *result);
}

Result<Size> dispatch_length(Thread& t, Object& self) {
  Ref<Int> result = TRY(to_index(t, *TRY(call_special(t, "__len__", self))));
  if (result->is_negative()) return t.raise(exc::ValueError, "__len__() should return >= 0");
  return to_size(t, *result);
}

Result<bool> dispatch_contains(Thread& t, Object& self, Object& item) {
  if (is_disabled(t, self, "__contains__"))
    return t.raise(exc::TypeError, "'{}' object is not a container", *self.type);
  return is_true(t, *TRY(call_special(t, "__contains__", self, item)));
}

constexpr Slots make_dispatching_slots() {
  Slots s{};
  s.construct = dispatch_construct;
  s.init = dispatch_init;
  s.finalize = dispatch_finalize;
  s.call = [](Thread& t, Object& self, const Args& args) { return call_special_with(t, "__call__", self, args); };
  s.repr = dispatch_unary<"__repr__">;
  s.str = dispatch_unary<"__str__">;
  s.hash = dispatch_hash;
  s.compare = dispatch_compare;
  s.get_attribute = dispatch_get_attribute;
  s.set_attribute = dispatch_store<"__setattr__", "__delattr__", Str>;
  s.descriptor_get = dispatch_descriptor_get;
  s.descriptor_set = dispatch_store<"__set__", "__delete__", Object>;
  s.iter = dispatch_iter;
  s.next = dispatch_unary<"__next__">;
  s.await = dispatch_unary<"__await__">;
  s.async_iter = dispatch_unary<"__aiter__">;
  s.async_next = dispatch_unary<"__anext__">;
  s.truth = dispatch_truth;
  s.length = dispatch_length;
  s.get_item = dispatch_binary<"__getitem__">;
  s.set_item = dispatch_store<"__setitem__", "__delitem__", Object>;
  s.contains = dispatch_contains;
#define IMUGI_DISPATCH(op, name)                                                                 \
  s.binary[static_cast<int>(BinaryOp::op)] = [](Thread& t, Object& left, Object& right) {        \
    return dispatch_either(t, left, right, IMUGI_OPERATOR(op), "__" name "__", "__r" name "__"); \
  };                                                                                             \
  s.binary[static_cast<int>(BinaryOp::Inplace##op)] = dispatch_binary<"__i" name "__">;
  IMUGI_OPERATORS(IMUGI_DISPATCH)
#undef IMUGI_DISPATCH
  s.power = dispatch_power;
  s.inplace_power = [](Thread& t, Object& self, Object& other, Object&) {
    return call_special(t, "__ipow__", self, other);
  };
  s.divmod = [](Thread& t, Object& left, Object& right) {
    return dispatch_either(t, left, right, IMUGI_SLOT(divmod), "__divmod__", "__rdivmod__");
  };
  s.negative = dispatch_unary<"__neg__">;
  s.positive = dispatch_unary<"__pos__">;
  s.absolute = dispatch_unary<"__abs__">;
  s.invert = dispatch_unary<"__invert__">;
  s.to_int = dispatch_unary<"__int__">;
  s.to_float = dispatch_unary<"__float__">;
  s.to_index = dispatch_unary<"__index__">;
  return s;
}

Descriptor* as_wrapper_for(Thread& t, Type& type, Object* found, std::string_view name) {
  if (found == nullptr || found->type != t.types.slot_wrapper) return nullptr;
  auto& wrapper = found->as<Descriptor>();
  return kSpecialMethods[wrapper.special].name == name && type.is_subtype_of(*wrapper.owner) ? &wrapper : nullptr;
}

std::span<const SpecialMethod> rows_of_same_slot(const SpecialMethod& row) {
  const SpecialMethod *first = &row, *end = &row + 1;
  while (first != std::begin(kSpecialMethods) && first[-1].offset == row.offset) --first;
  while (end != std::end(kSpecialMethods) && end->offset == row.offset) ++end;
  return {first, end};
}

// A slot stays native while every one of its methods is a wrapper of the same native function.
AnySlot choose_slot(Thread& t, Type& type, const SpecialMethod& any_row) {
  size_t offset = any_row.offset;
  AnySlot dispatcher = slot_at(const_cast<Slots&>(kDispatchingSlots), offset);
  AnySlot native = nullptr;
  for (const SpecialMethod& row : rows_of_same_slot(any_row)) {
    Object* found = type.lookup(t, Literal::from_table(row.name));
    if (found == nullptr) continue;
    if (row.form == SlotForm::Hash && t.is_none(*found)) return reinterpret_cast<AnySlot>(refuse_hash);
    if (offset == IMUGI_SLOT(construct) && is<NativeFunction>(*found) &&
        found->as<NativeFunction>().method == &kNewMethod) {
      return slot_at(t.type(*type.native_spec).slots, offset);
    }
    Descriptor* wrapper = as_wrapper_for(t, type, found, row.name);
    if (wrapper == nullptr) return dispatcher;
    if (kSpecialMethods[wrapper->special].offset != offset) continue;  // list.__add__ is not numeric addition.
    AnySlot wrapped = slot_at(wrapper->owner->slots, offset);
    if (native != nullptr && native != wrapped) return dispatcher;
    native = wrapped;
  }
  return native;
}

bool looks_special(Str& name) {
  return name.is_ascii && name.ascii().starts_with("__") && name.ascii().ends_with("__");
}

// Gives whether the name is that of a special method.
bool update_own_slots_for(Thread& t, Type& type, Str& name) {
  bool is_special = false;
  std::string_view text = name.ascii();
  for (const SpecialMethod& row : kSpecialMethods) {
    if (row.name[2] != text[2] || row.name[3] != text[3] || text != row.name) continue;
    slot_at(type.slots, row.offset) = choose_slot(t, type, row);
    is_special = true;
  }
  return is_special;
}

}  // namespace

constinit const Slots kDispatchingSlots = make_dispatching_slots();

void update_slots(Thread& t, Type& type) {
  type.slots = type.base->slots;
  // A base has no MRO yet while its metaclass's mro() is running.
  if (type.base->mro && type.mro->size == type.base->mro->size + 1 && type.bases->size == 1 &&
      type.type == type.base->type && !type.has(type_flag::kForeignMro)) {
    for (Size position = 0; DictEntry* entry = type.dict(t).next(position);) {
      if (is<Str>(*entry->key) && entry->key->as<Str>().size > 4 && looks_special(entry->key->as<Str>()))
        update_own_slots_for(t, type, entry->key->as<Str>());
    }
    return;
  }
  size_t previous = SIZE_MAX;
  for (const SpecialMethod& row : kSpecialMethods) {
    if (std::exchange(previous, row.offset) != row.offset) slot_at(type.slots, row.offset) = choose_slot(t, type, row);
  }
  // A strange mro() may leave out `object`, but the protocols count on these.
  for (size_t offset : {IMUGI_SLOT(repr), IMUGI_SLOT(str), IMUGI_SLOT(hash), IMUGI_SLOT(compare), IMUGI_SLOT(init),
                        IMUGI_SLOT(get_attribute), IMUGI_SLOT(set_attribute)}) {
    if (slot_at(type.slots, offset) == nullptr) slot_at(type.slots, offset) = slot_at(t.types.object->slots, offset);
  }
}

void update_slots_for(Thread& t, Type& root, Str& name) {
  if (name.size <= 4 || !looks_special(name)) return;
  walk_subclasses(root, [&](Type& type) {
    if (!type.mro || !update_own_slots_for(t, type, name)) return false;
    type.modified();  // Caches also draw conclusions from the slots.
    return true;
  });
}

decltype(Slots::get_attribute) native_attribute_reader(Thread& t, Type& type) {
  if (type.slots.get_attribute != dispatch_get_attribute) return type.slots.get_attribute;
  Descriptor* wrapper = as_wrapper_for(t, type, type.lookup(t, "__getattribute__"), "__getattribute__");
  return wrapper != nullptr ? wrapper->owner->slots.get_attribute : nullptr;
}

}  // namespace imugi
