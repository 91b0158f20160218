// The methods of deque.
#include "modules/collections/deque.h"

#include "modules/collections/collections.h"
#include "types/generic_alias.h"
#include "types/names.h"
#include "types/sequence.h"

namespace imugi {
namespace {

bool is_deque(Object& object) { return object.type->extends(kDequeSpec); }

Result<void> deque_append(Thread& t, Deque& self, Object& item) { return self.push_back(t, retain(item)); }
Result<void> deque_append_left(Thread& t, Deque& self, Object& item) { return self.push_front(t, retain(item)); }
void deque_clear(Thread&, Deque& self) { self.clear(); }
void deque_rotate(Thread&, Deque& self, Size steps) { self.rotate(steps); }

template <auto Pop>
Result<Ref<>> deque_pop(Thread& t, Deque& self) {
  if (self.size == 0) return t.raise(exc::IndexError, "pop from an empty deque");
  return (self.*Pop)();
}

template <auto Push = &Deque::push_back>
Result<void> deque_extend(Thread& t, Deque& self, Object& iterable) {
  Ref<> iterator =
      TRY(&iterable == &self ? get_iterator(t, *TRY(List::from_iterable(t, self))) : get_iterator(t, iterable));
  while (Ref<> item = TRY(next_item(t, *iterator))) TRY((self.*Push)(t, std::move(item)));
  return {};
}

Result<void> deque_init(Thread& t, Deque& self, Object* iterable, Object& limit) {
  Size most = t.is_none(limit) ? -1 : TRY(index_from_state(t, limit));
  if (most < 0 && !t.is_none(limit)) return t.raise(exc::ValueError, "maxlen must be non-negative");
  self.limit = most;
  self.clear();
  return iterable != nullptr ? deque_extend(t, self, *iterable) : Result<void>();
}

std::optional<Size> deque_limit(Thread&, Deque& self) {
  return self.limit >= 0 ? std::optional(self.limit) : std::nullopt;
}

Result<Ref<Deque>> deque_copy(Thread& t, Deque& self) {
  Ref<> copy = TRY(self.limit < 0 ? call(t, *self.type, self) : call(t, *self.type, self, self.limit));
  if (!is_deque(*copy)) return t.raise(exc::TypeError, "{}() must return a deque, not {}", *self.type, *copy->type);
  return copy.cast<Deque>();
}

// The index of the first equal item from `start` up to `stop`, or -1.
Result<Size> deque_find(Thread& t, Deque& self, Object& wanted, Size start, Size stop,
                        exc on_change = exc::RuntimeError) {
  for (uint64_t changes = self.changes; start < std::min(stop, self.size); ++start) {
    bool equal = TRY(item_equals(t, self[start], wanted));
    if (self.changes != changes) return t.raise(on_change, "deque mutated during iteration");
    if (equal) return start;
  }
  return -1;
}

Result<bool> deque_contains(Thread& t, Deque& self, Object& item) {
  return TRY(deque_find(t, self, item, 0, kMaxSize)) >= 0;
}

Result<Size> deque_count(Thread& t, Deque& self, Object& item) {
  Size count = 0;
  for (Size index = -1; (index = TRY(deque_find(t, self, item, index + 1, kMaxSize))) >= 0;) ++count;
  return count;
}

Result<Size> deque_index(Thread& t, Deque& self, Object& item, SliceIndex start, SliceIndex stop) {
  Size index = TRY(deque_find(t, self, item, wrap_bound(start.value, self.size), wrap_bound(stop.value, self.size)));
  if (index < 0) return t.raise(exc::ValueError, "{} is not in deque", Repr{item});
  return index;
}

Result<void> deque_remove(Thread& t, Deque& self, Object& item) {
  Size index = TRY(deque_find(t, self, item, 0, kMaxSize, exc::IndexError));
  if (index < 0) return t.raise(exc::ValueError, "{} is not in deque", Repr{item});
  self.take(index);
  return {};
}

Result<void> deque_insert(Thread& t, Deque& self, Size index, Object& item) {
  if (self.limit >= 0 && self.size >= self.limit) return t.raise(exc::IndexError, "deque already at its maximum size");
  index = std::min(wrap_bound(index, self.size), self.size);
  bool from_front = index < self.size / 2;
  TRY(from_front ? self.push_front(t, retain(item)) : self.push_back(t, retain(item)));
  for (Size i = from_front ? 0 : self.size - 1, step = from_front ? 1 : -1; i != index; i += step) {
    std::swap(self.at(i), self.at(i + step));
  }
  return {};
}

void deque_reverse(Thread&, Deque& self) {
  for (Size i = 0; i < self.size / 2; ++i) std::swap(self.at(i), self.at(self.size - 1 - i));
  ++self.changes;
}

Result<Size> deque_position(Thread& t, Deque& self, Object& key) {
  if (!has_index(key)) return t.raise(exc::TypeError, "sequence index must be integer, not '{}'", *key.type);
  Size index = TRY(subscript_index(t, key));
  if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "deque index out of range");
  return index;
}

Result<Ref<>> deque_get_item(Thread& t, Deque& self, Object& key) {
  return retain(self[TRY(deque_position(t, self, key))]);
}

Result<void> deque_set_item(Thread& t, Deque& self, Object& key, Object* value) {
  Size index = TRY(deque_position(t, self, key));
  Ref<> old = value != nullptr ? adopt(std::exchange(self.at(index), retain(value).release())) : self.take(index);
  return {};
}

Result<Ref<>> deque_concat_in_place(Thread& t, Deque& self, Object& other) {
  TRY(deque_extend(t, self, other));
  return retain(self);
}

Result<Ref<>> deque_concat(Thread& t, Deque& self, Object& other) {
  if (!is_deque(other)) return t.raise(exc::TypeError, "can only concatenate deque (not \"{}\") to deque", *other.type);
  return deque_concat_in_place(t, *TRY(deque_copy(t, self)), other);
}

Result<Ref<>> deque_repeat_in_place(Thread& t, Deque& self, Size count) {
  if (count <= 0) self.clear();
  if (self.size == 0) return retain(self);
  if (self.limit >= 0) count = std::min(count, self.limit / self.size + 1);  // More would only be dropped.
  Ref<> added =
      TRY(binary_operation(t, *TRY(List::from_iterable(t, self)), *TRY(Int::make(t, count - 1)), BinaryOp::Multiply));
  return deque_concat_in_place(t, self, *added);
}

Result<Ref<>> deque_repeat(Thread& t, Deque& self, Size count) {
  return deque_repeat_in_place(t, *TRY(deque_copy(t, self)), count);
}

Result<Ref<>> deque_compare(Thread& t, Deque& self, Object& other, CompareOp op) {
  if (!is_deque(other)) return t.not_implemented();
  Ref<List> items = TRY(List::from_iterable(t, self));
  return compare(t, *items, *TRY(List::from_iterable(t, other)), op);
}

Result<Ref<Str>> deque_repr(Thread& t, Deque& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::from_ascii(t, "[...]");
  Ref<List> items = TRY(List::from_iterable(t, self));
  if (self.limit < 0) return Str::format(t, "{}({})", short_type_name(self), Repr{*items});
  return Str::format(t, "{}({}, maxlen={})", short_type_name(self), Repr{*items}, self.limit);
}

template <const TypeSpec& kSpec>
Result<Ref<>> deque_iter(Thread& t, Deque& self) {
  return make_deque_iterator(t, kSpec, self);
}

Result<Ref<Tuple>> deque_reduce(Thread& t, Deque& self) {
  Ref<> state = TRY(call_method(t, self, "__getstate__"));
  Ref<Tuple> arguments = TRY(self.limit < 0 ? tuple_of(t) : tuple_of(t, t.singletons.empty_tuple, self.limit));
  return tuple_of(t, self.type, arguments, state, TRY(get_iterator(t, self)));
}

Size deque_size_in_memory(Thread&, Deque& self) { return self.type->basic_size + self.capacity * sizeof(void*); }

constexpr Method kDequeMethods[] = {
    method<deque_append>("append($self, item, /)"),
    method<deque_append_left>("appendleft($self, item, /)"),
    method<deque_pop<&Deque::pop_back>>("pop($self, /)"),
    method<deque_pop<&Deque::pop_front>>("popleft($self, /)"),
    method<deque_extend<&Deque::push_back>>("extend($self, iterable, /)"),
    method<deque_extend<&Deque::push_front>>("extendleft($self, iterable, /)"),
    method<deque_clear>("clear($self, /)"),
    method<deque_copy>("copy($self, /)"),
    method<deque_copy>("__copy__($self, /)"),
    method<deque_count>("count($self, value, /)"),
    method<deque_index>("index($self, value, start=0, stop=sys.maxsize, /)"),
    method<deque_insert>("insert($self, index, item, /)"),
    method<deque_remove>("remove($self, value, /)"),
    method<deque_reverse>("reverse($self, /)"),
    method<deque_rotate>("rotate($self, n=1, /)"),
    method<deque_iter<kDequeReverseIteratorSpec>>("__reversed__($self, /)"),
    method<deque_reduce>("__reduce__($self, /)"),
    method<deque_size_in_memory>("__sizeof__($self, /)"),
    kClassGetItem,
};
constexpr Accessor kDequeAccessors[] = {getter<deque_limit>("maxlen")};

void deque_slots(Slots& s) {
  s.construct = construct_empty<Deque>;
  s.init = initializer<deque_init, "deque(iterable=?, maxlen=None)">;
  s.repr = slot<deque_repr>;
  s.compare = slot<deque_compare>;
  s.iter = slot<deque_iter<kDequeIteratorSpec>>;
  s.length = slot<stored_size>;
  s.get_item = slot<deque_get_item>;
  s.set_item = slot<deque_set_item>;
  s.contains = slot<deque_contains>;
  s.concat = slot<deque_concat>;
  s.inplace_concat = slot<deque_concat_in_place>;
  s.repeat = slot<deque_repeat>;
  s.inplace_repeat = slot<deque_repeat_in_place>;
}

}  // namespace

constinit const TypeSpec kDequeSpec = {
    .name = "collections.deque",
    .flags = type_flag::kBaseType | type_flag::kSequence,
    .layout = layout_of<Deque>(),
    .slots = deque_slots,
    .methods = kDequeMethods,
    .accessors = kDequeAccessors,
    .doc = "A sequence that is quick to change at both ends, and may have a maximum length.",
};

}  // namespace imugi
