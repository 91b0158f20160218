// What tuples, lists and other containers have in common.
//
// The templates take a Tuple or a List. They read its size afresh after anything that may run Python code.
#pragma once

#include <algorithm>

#include "bind/bind.h"
#include "object/iterators.h"
#include "object/str_builder.h"

namespace imugi {

// next_item() for the hottest loops, which makes no call for the items of a list.
[[gnu::always_inline]] inline Maybe next_item_quickly(Thread& t, Object& iterator) {
  if (iterator.type != t.types.list_iterator) return next_item(t, iterator);
  TRY(t.charge());
  auto& place = iterator.as<ListIterator>();
  if (place.sequence && static_cast<size_t>(place.index) < static_cast<size_t>(place.sequence->size))
    return retain((*place.sequence)[place.index++]);
  return iterator.type->slots.next(t, iterator);
}

enum class Order : int8_t { Less = -1, Equal = 0, Greater = 1, Unknown = 2 };

// Comparing strings of this many characters takes long enough that a loop must charge for it.
inline constexpr Size kLongText = 256;

// The order of two exact small ints, floats or short strings, which runs no code and cannot fail. Otherwise Unknown.
inline Order quick_order(Thread& t, Object& left, Object& right) {
  auto order = [](auto a, auto b) {
    return a < b ? Order::Less : a > b ? Order::Greater : a == b ? Order::Equal : Order::Unknown;
  };
  if (left.type != right.type) return Order::Unknown;
  if (left.type == t.types.integer && left.as<Int>().is_word() && right.as<Int>().is_word()) {
    return order(left.as<Int>().word_value(), right.as<Int>().word_value());
  }
  if (left.type == t.types.floating) return order(left.as<Float>().value, right.as<Float>().value);
  if (left.type == t.types.str && left.as<Str>().size < kLongText)
    return order(left.as<Str>().compare(right.as<Str>()), 0);
  return Order::Unknown;
}

// left < right, for operands that the caller only borrows from a mutable container.
Result<bool> is_less_slowly(Thread& t, Object& left, Object& right);
inline Result<bool> is_less(Thread& t, Object& left, Object& right) {
  Order order = quick_order(t, left, right);
  if (order != Order::Unknown) return order == Order::Less;
  return is_less_slowly(t, left, right);
}

// same_or_equal() for an item that the caller only borrows from a mutable container.
inline Result<bool> item_equals(Thread& t, Object& item, Object& wanted) {
  if (&item == &wanted) return true;
  if (item.type == wanted.type) {
    if (item.type == t.types.str && wanted.as<Str>().size < kLongText) return item.as<Str>().equals(wanted.as<Str>());
    if (item.type == t.types.integer && item.as<Int>().is_compact()) {
      return item.as<Int>().size == wanted.as<Int>().size && item.as<Int>().digits[0] == wanted.as<Int>().digits[0];
    }
  }
  Ref<> held = retain(item);  // Before a signal handler can empty the container.
  TRY(t.charge());
  return compare_truth(t, item, wanted, CompareOp::Equal);
}

// A subscript that has __index__.
inline Result<Size> subscript_index(Thread& t, Object& key) {
  if (is<Int>(key) && key.as<Int>().is_word()) return key.as<Int>().word_value();
  return to_size(t, key, exc::IndexError);
}

// Counts a negative index from the end; false if it is out of range.
inline bool wrap_index(Size& index, Size size) {
  if (index < 0) index += size;
  return static_cast<size_t>(index) < static_cast<size_t>(size);
}

// For bounds that count from the end when negative, and may lie outside.
inline Size wrap_bound(Size bound, Size size) { return bound < 0 ? std::max<Size>(bound + size, 0) : bound; }

// Writes `count` new references to every `step`th item from `source` on.
inline void copy_references(Object** out, Object* const* source, Size count, Size step = 1) {
  for (Size i = 0; i < count; ++i) incref(out[i] = source[i * step]);
}
// Fills the `total` slots at `out`, a multiple of `count`, with repetitions of `source`.
void repeat_references(Object** out, Size total, Object* const* source, Size count);

// An iterator that yields tuples keeps its last one, and refills it if nobody else still holds it.
inline bool can_refill(Thread& t, const Field<Tuple>& last) {
  if (!last || last->refcount != 1 || last->size == 0) return false;
  if (CollectorLinks::of(*last).next == nullptr) t.collector.track(*last);
  return true;
}
inline void refill(Tuple& tuple, Size index, Ref<> item) { decref(std::exchange(tuple.items[index], item.release())); }

// The `slots` of an iterator's spec.
template <auto Next>
void iterator_slots(Slots& s) {
  s.iter = return_self;
  s.next = slot<Next>;
}

// The function of this name in the builtins module, for __reduce__.
Result<Ref<>> builtin_named(Thread& t, Literal name);
// What __reduce__ gives for an iterator with these items left.
Result<Ref<Tuple>> reduce_to_iter(Thread& t, Object& remaining);
// The state of __setstate__, for iterators that keep an index.
Result<Size> index_from_state(Thread& t, Object& state);

// The index of the first item equal to `wanted`, or -1.
template <class Sequence>
Result<Size> find_equal(Thread& t, Sequence& self, Object& wanted, Size start = 0, Size stop = kMaxSize) {
  stop = wrap_bound(stop, self.size);
  for (Size i = wrap_bound(start, self.size); i < stop && i < self.size; ++i) {
    if (TRY(item_equals(t, self[i], wanted))) return i;
  }
  return -1;
}

template <class Sequence>
Result<bool> contains_equal(Thread& t, Sequence& self, Object& wanted) {
  return TRY(find_equal(t, self, wanted)) >= 0;
}

template <class Sequence>
Result<Size> count_equal(Thread& t, Sequence& self, Object& wanted) {
  Size count = 0;
  for (Size i = 0; i < self.size; ++i) count += TRY(item_equals(t, self[i], wanted));
  return count;
}

inline Size stored_size(Thread&, VarObject& self) { return self.size; }

// Lexicographic: the first pair of items that differ decides, or else the sizes.
template <class Sequence>
Result<Ref<>> compare_sequences(Thread& t, Sequence& left, Object& other, CompareOp op) {
  if (!is<Sequence>(other)) return t.not_implemented();
  auto& right = other.as<Sequence>();
  bool only_equality = op == CompareOp::Equal || op == CompareOp::NotEqual;
  if (std::is_same_v<Sequence, List> && only_equality && left.size != right.size) {
    return t.boolean(op == CompareOp::NotEqual);
  }
  for (Size i = 0; i < left.size && i < right.size; ++i) {
    if (&left[i] == &right[i]) continue;
    Order order = quick_order(t, left[i], right[i]);
    if (order == Order::Equal) continue;
    if (order != Order::Unknown) return t.boolean(satisfies(static_cast<int>(order), 0, op));
    if (TRY(item_equals(t, left[i], *retain(right[i])))) continue;
    if (i >= left.size || i >= right.size) break;
    if (only_equality) return t.boolean(op == CompareOp::NotEqual);
    return compare(t, *retain(left[i]), *retain(right[i]), op);
  }
  return t.boolean(satisfies(left.size, right.size, op));
}

// The reprs of the items with commas between them.
template <class Sequence>
Result<void> append_reprs(StrBuilder& text, Sequence& self) {
  for (Size i = 0; i < self.size; ++i) {
    if (i > 0) text.append_ascii(", ");
    TRY(text.append_repr(*retain(self[i])));
  }
  return {};
}

// Keyword arguments are an error for a constructor unless a subclass's __init__ may want them.
inline Result<void> refuse_keywords_unless_subclassed(Thread& t, Type& type, Type& base, const Args& args) {
  if (args.keywords == nullptr || type.slots.init != base.slots.init) return {};
  return refuse_keywords(t, base.name().substr(base.name().rfind('.') + 1), args);
}

}  // namespace imugi
