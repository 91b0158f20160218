// What can be done with any object. Each of these may run Python code.
#pragma once

#include "object/convert.h"

namespace imugi {

// --- Calls ---
inline bool is_callable(const Object& object) { return object.type->slots.call != nullptr; }
Result<Ref<>> call_with(Thread& t, Object& callee, const Args& args);
Result<Ref<>> call_with_self(Thread& t, Object& callee, Object& self, const Args& args);
// callee(*positional, **keywords); `keywords` may be null.
Result<Ref<>> call_with_dict(Thread& t, Object& callee, std::span<Object* const> positional, Dict* keywords);
Result<Ref<>> call_method_with(Thread& t, Object& self, Str& name, const Args& args);
// Arguments with a non-empty dict of keywords, in the form that calls take.
struct FlatArguments {
  Ref<Tuple> values, names;
  Args args() const { return {values->items, values->size - names->size, names.get()}; }
};
Result<FlatArguments> flatten_arguments(Thread& t, std::span<Object* const> positional, Dict& keywords);
// The keyword arguments as a new dict; null if there are none.
Result<Ref<Dict>> keywords_as_dict(Thread& t, const Args& args);

template <class... Values>
Result<Ref<>> call(Thread& t, Object& callee, Values&&... values) {
  ObjectRow<sizeof...(Values)> row;
  TRY(row.fill(t, std::forward<Values>(values)...));
  return call_with(t, callee, row.args());
}

template <class... Values>
Result<Ref<>> call_method(Thread& t, Object& self, Literal name, Values&&... values) {
  ObjectRow<sizeof...(Values)> row;
  TRY(row.fill(t, std::forward<Values>(values)...));
  return call_method_with(t, self, t.name(name), row.args());
}

// --- Attributes ---
inline Result<Ref<>> get_attribute(Thread& t, Object& object, Str& name) {
  return object.type->slots.get_attribute(t, object, name);
}
Result<Ref<>> get_attribute(Thread& t, Object& object, Literal name);
// Null instead of AttributeError.
Maybe find_attribute(Thread& t, Object& object, Str& name);
Maybe find_attribute(Thread& t, Object& object, Literal name);
// A null value deletes.
Result<void> set_attribute(Thread& t, Object& object, Str& name, Object* value);
Result<void> set_attribute(Thread& t, Object& object, Literal name, Object* value);
// A special method: looked up on the type and bound to the object; null if absent.
Maybe find_special(Thread& t, Object& object, Literal name);
// object.__getattribute__ and object.__setattr__.
Result<Ref<>> generic_get_attribute(Thread& t, Object& object, Str& name);
Maybe generic_find_attribute(Thread& t, Object& object, Str& name);
Result<void> generic_set_attribute(Thread& t, Object& object, Str& name, Object* value);
// The object's own __dict__, made if need be; null if its type gives it none. Borrowed.
Result<Dict*> instance_dict(Thread& t, Object& object);
// The __dict__ row for a native type whose layout has a `dict`.
Result<Ref<>> get_dict_attribute(Thread& t, Object& object);
Result<void> set_dict_attribute(Thread& t, Object& object, Object* value);
inline constexpr Accessor kDictAccessor = {"__dict__", get_dict_attribute, set_dict_attribute};
// id(). Numbers whose address a program knows are no longer overwritten in place.
uintptr_t reveal_address(Thread& t, Object& object);

// --- Text ---
Result<Ref<Str>> repr(Thread& t, Object& object);
Result<Ref<Str>> str(Thread& t, Object& object);
Result<Ref<Str>> ascii_repr(Thread& t, Object& object);
Result<Ref<Str>> format_object(Thread& t, Object& object, Str* spec);  // format(); a null spec is empty.

// Notices a container that contains itself:   ReprScope scope(t, self);  if (TRY(scope.is_repeat())) return "[...]";
class ReprScope {
 public:
  ReprScope(Thread& t, Object& object) : thread_(t), object_(object) {}
  ReprScope(const ReprScope&) = delete;
  ~ReprScope();
  Result<bool> is_repeat();

 private:
  Thread& thread_;
  Object& object_;
  bool entered_ = false;
};

// --- Comparing ---
Result<bool> is_true_slowly(Thread& t, Object& object);
inline Result<bool> is_true(Thread& t, Object& object) {
  if (object.type == t.types.boolean) return &object == t.singletons.booleans[1];
  return is_true_slowly(t, object);
}
[[gnu::always_inline]] inline Result<Hash> hash(Thread& t, Object& object) {
  if (object.type == t.types.str) return object.as<Str>().hash();
  if (object.type == t.types.integer && object.as<Int>().is_compact()) {
    int64_t value = object.as<Int>().compact_value();
    return value == -1 ? -2 : value;
  }
  return object.type->slots.hash(t, object);
}
Result<Hash> refuse_hash(Thread& t, Object& object);  // The hash slot of an unhashable type.
Result<Hash> identity_hash(Thread& t, Object& object);
Result<Ref<>> compare(Thread& t, Object& left, Object& right, CompareOp op);
// The rest of compare(), once the left operand has declined.
Result<Ref<>> compare_reflected(Thread& t, Object& left, Object& right, CompareOp op);
// The truth of compare(), with shortcuts for ints, floats and strings but none for identity.
Result<bool> compare_truth(Thread& t, Object& left, Object& right, CompareOp op);
// How containers compare their items.
inline Result<bool> same_or_equal(Thread& t, Object& left, Object& right) {
  if (&left == &right) return true;
  return compare_truth(t, left, right, CompareOp::Equal);
}
template <class T>
constexpr bool satisfies(const T& left, const T& right, CompareOp op) {
  switch (op) {
    case CompareOp::Less: return left < right;
    case CompareOp::LessEqual: return left <= right;
    case CompareOp::Equal: return left == right;
    case CompareOp::NotEqual: return left != right;
    case CompareOp::Greater: return left > right;
    default: return left >= right;
  }
}
Result<bool> is_instance(Thread& t, Object& object, Object& classes);
Result<bool> is_subclass(Thread& t, Object& derived, Object& classes);
// The same without asking __instancecheck__ or __subclasscheck__.
Result<bool> is_real_instance(Thread& t, Object& object, Object& cls);
Result<bool> is_real_subclass(Thread& t, Object& derived, Object& cls);

// --- Numbers ---
enum class UnaryOp : uint8_t { Negative, Positive, Invert, Absolute };
Result<Ref<>> unary_operation(Thread& t, Object& operand, UnaryOp op);
const char* operator_symbol(BinaryOp op);
Result<Ref<>> binary_operation(Thread& t, Object& left, Object& right, BinaryOp op);
[[gnu::cold]] Failure raise_unsupported(Thread& t, const char* symbol, Object& left, Object& right);
Result<Ref<>> power(Thread& t, Object& base, Object& exponent, Object& modulus);  // The modulus may be None.
Result<Ref<>> divmod(Thread& t, Object& left, Object& right);
inline bool has_index(const Object& object) { return object.type->slots.to_index != nullptr; }
bool is_number(const Object& object);
// __index__. An instance of an int subclass comes back as it is.
Result<Ref<Int>> to_index(Thread& t, Object& object);
// __index__, raising `overflow` ("cannot fit 'int' into an index-sized integer") or clamping when it is too large.
Result<Size> to_size(Thread& t, Object& object, exc overflow = exc::OverflowError);
Result<Size> to_clamped_size(Thread& t, Object& object);
// __index__, with the OverflowError of CPython's conversion to a C long or int.
Result<int64_t> to_int64(Thread& t, Object& object);
Result<int> to_int32(Thread& t, Object& object);
// A float's value, else __float__, else __index__; otherwise "must be real number, not x".
Result<double> to_double(Thread& t, Object& object);

// --- Containers ---
bool is_sequence(const Object& object);
inline bool is_mapping(const Object& object) { return object.type->slots.get_item != nullptr; }
Result<Size> length(Thread& t, Object& object);
Result<Size> length_hint(Thread& t, Object& object, Size fallback);
Result<Ref<>> get_item(Thread& t, Object& container, Object& key);
Result<Ref<>> get_item_at(Thread& t, Object& container, Size index);
Maybe find_item(Thread& t, Object& mapping, Object& key);                         // Null instead of KeyError.
Result<void> set_item(Thread& t, Object& container, Object& key, Object* value);  // A null value deletes.
Result<bool> contains(Thread& t, Object& container, Object& item);
// list(mapping.keys()) and list(mapping.items()).
Result<Ref<List>> mapping_keys(Thread& t, Object& mapping);
Result<Ref<List>> mapping_items(Thread& t, Object& mapping);

// --- Iteration ---
inline bool is_iterator(const Object& object) { return object.type->slots.next != nullptr; }
bool is_iterable(const Object& object);
Result<Ref<>> get_iterator(Thread& t, Object& iterable);
Result<Ref<>> return_self(Thread& t, Object& self);  // The `iter` slot of an iterator.
// Null at the end:   while (Ref<> item = TRY(next_item(t, *iterator))) ...
// Each item counts as a step, so a loop over an endless iterator still sees signals and limits.
inline Maybe next_item(Thread& t, Object& iterator) {
  TRY(t.charge());
  UnarySlot next = iterator.type->slots.next;
  if (next == nullptr) [[unlikely]]
    return t.raise(exc::TypeError, "'{}' object is not an iterator", *iterator.type);
  Maybe item = next(t, iterator);
  if (item.failed() && t.catch_error(exc::StopIteration)) return nullptr;
  return item;
}

}  // namespace imugi
