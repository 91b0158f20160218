// Length, subscripts, membership and iteration.
#include "object/dict.h"
#include "object/interpreter.h"
#include "object/iterators.h"
#include "object/protocols.h"

namespace imugi {

namespace {

Result<Ref<>> subscript_class(Thread& t, Type& type, Object& key) {
  // `type` cannot have a __class_getitem__, since every class would inherit it.
  if (&type == t.types.type) return t.interpreter.hooks.make_generic_alias(t, type, key);
  Ref<> hook = TRY(find_attribute(t, type, "__class_getitem__"));
  if (hook && !t.is_none(*hook)) return call(t, *hook, key);
  return t.raise(exc::TypeError, "type '{}' is not subscriptable", type);
}

Result<Ref<List>> list_from_method(Thread& t, Object& mapping, Literal name) {
  Ref<> view = TRY(call_method(t, mapping, name));
  if (is_exact<List>(*view)) return view.cast<List>();
  if (!is_iterable(*view)) {
    return t.raise(exc::TypeError, "{}.{}() returned a non-iterable (type {})", *mapping.type, name.text, *view->type);
  }
  return List::from_iterable(t, *view);
}

}  // namespace

bool is_sequence(const Object& object) {
  const Type& type = *object.type;
  return type.slots.get_item != nullptr && type.kind != Kind::Dict &&
         (type.is_class() || !type.has(type_flag::kMapping));
}

Result<Size> length(Thread& t, Object& object) {
  if (auto slot = object.type->slots.length) return slot(t, object);
  return t.raise(exc::TypeError, "object of type '{}' has no len()", *object.type);
}

Result<Size> length_hint(Thread& t, Object& object, Size fallback) {
  if (auto slot = object.type->slots.length) {
    Result<Size> exact = slot(t, object);
    if (!exact.failed() || !t.catch_error(exc::TypeError)) return exact;
  }
  Ref<> method = TRY(find_special(t, object, "__length_hint__"));
  if (!method) return fallback;
  Ref<> hint = call(t, *method).or_null();
  if (!hint && !t.catch_error(exc::TypeError)) return Failure{};
  if (!hint || t.is_not_implemented(*hint)) return fallback;
  if (!is<Int>(*hint)) return t.raise(exc::TypeError, "__length_hint__ must be an integer, not {}", *hint->type);
  Size size = TRY(to_size(t, *hint));
  if (size < 0) return t.raise(exc::ValueError, "__length_hint__() should return >= 0");
  return size;
}

Result<Ref<>> get_item(Thread& t, Object& container, Object& key) {
  if (auto slot = container.type->slots.get_item) return slot(t, container, key);
  if (auto* type = cast_if<Type>(container)) return subscript_class(t, *type, key);
  return t.raise(exc::TypeError, "'{}' object is not subscriptable", *container.type);
}

Result<Ref<>> get_item_at(Thread& t, Object& container, Size index) {
  return get_item(t, container, *TRY(Int::make(t, index)));
}

Maybe find_item(Thread& t, Object& mapping, Object& key) {
  if (auto* dict = cast_if_exact<Dict>(mapping)) return retain(TRY(dict->get(t, key)));
  Maybe value = get_item(t, mapping, key);
  if (value.failed() && t.catch_error(exc::KeyError)) return nullptr;
  return value;
}

Result<void> set_item(Thread& t, Object& container, Object& key, Object* value) {
  if (auto slot = container.type->slots.set_item) return slot(t, container, key, value);
  if (value != nullptr) return t.raise(exc::TypeError, "'{}' object does not support item assignment", *container.type);
  bool is_position = has_index(key) && (container.type->slots.length != nullptr || container.type->is_class());
  return t.raise(exc::TypeError, "'{}' object {} support item deletion", *container.type,
                 is_position ? "doesn't" : "does not");
}

static Result<bool> contains_by_iterating(Thread& t, Object& container, Object& item) {
  Ref<> iterator = get_iterator(t, container).or_null();
  if (!iterator) {
    if (!t.error_is(exc::TypeError)) return Failure{};
    return t.raise(exc::TypeError, "argument of type '{}' is not iterable", *container.type);
  }
  while (Ref<> candidate = TRY(next_item(t, *iterator))) {
    if (TRY(same_or_equal(t, *candidate, item))) return true;
  }
  return false;
}

Result<bool> contains(Thread& t, Object& container, Object& item) {
  auto slot = container.type->slots.contains;
  return (slot != nullptr ? slot : contains_by_iterating)(t, container, item);
}

Result<Ref<List>> mapping_keys(Thread& t, Object& mapping) { return list_from_method(t, mapping, "keys"); }
Result<Ref<List>> mapping_items(Thread& t, Object& mapping) { return list_from_method(t, mapping, "items"); }

bool is_iterable(const Object& object) { return object.type->slots.iter != nullptr || is_sequence(object); }

Result<Ref<>> get_iterator(Thread& t, Object& iterable) {
  if (iterable.type->slots.iter == nullptr) {
    if (is_sequence(iterable)) return SequenceIterator::make(t, *t.types.sequence_iterator, iterable);
    return t.raise(exc::TypeError, "'{}' object is not iterable", *iterable.type);
  }
  Ref<> iterator = TRY(iterable.type->slots.iter(t, iterable));
  if (!is_iterator(*iterator))
    return t.raise(exc::TypeError, "iter() returned non-iterator of type '{}'", *iterator->type);
  return iterator;
}

Result<Ref<>> return_self(Thread& t, Object& self) { return retain(self); }

}  // namespace imugi
