// A deque's ring, and the iterators over it.
#include "modules/collections/collections.h"
#include "modules/collections/deque.h"
#include "types/sequence.h"

namespace imugi {
namespace {

struct DequeIterator : Object {
  Field<Deque> deque;
  Size remaining = 0;
  uint64_t expected_changes = 0;
  void edges(auto& visit) { visit(deque); }
};

template <bool kReversed>
Maybe deque_iterator_next(Thread& t, DequeIterator& self) {
  if (self.deque->changes != self.expected_changes && (!kReversed || self.remaining > 0)) {
    self.remaining = 0;
    return t.raise(exc::RuntimeError, "deque mutated during iteration");
  }
  if (self.remaining == 0) return nullptr;
  return retain((*self.deque)[kReversed ? --self.remaining : self.deque->size - self.remaining--]);
}

Result<Ref<>> construct_deque_iterator(Thread& t, Type& type, Object& deque, Size skipped) {
  if (!deque.type->extends(kDequeSpec))
    return t.raise(exc::TypeError, "argument 1 must be collections.deque, not {}", *deque.type);
  auto self = TRY(make_deque_iterator(t, *type.spec, deque.as<Deque>())).cast<DequeIterator>();
  self->remaining -= std::clamp<Size>(skipped, 0, self->remaining);
  return self;
}

Size deque_items_left(Thread&, DequeIterator& self) { return self.remaining; }

Result<Ref<Tuple>> deque_iterator_reduce(Thread& t, DequeIterator& self) {
  return tuple_of(t, self.type, TRY(tuple_of(t, self.deque, self.deque->size - self.remaining)));
}

constexpr Method kDequeIteratorMethods[] = {
    method<deque_items_left>("__length_hint__($self, /)"),
    method<deque_iterator_reduce>("__reduce__($self, /)"),
};

template <bool kReversed>
constexpr TypeSpec deque_iterator_spec(const char* name) {
  auto slots = [](Slots& s) {
    iterator_slots<deque_iterator_next<kReversed>>(s);
    s.construct = constructor<construct_deque_iterator, "_deque_iterator(deque, index=0, /)">;
  };
  return {.name = name, .layout = layout_of<DequeIterator>(), .slots = slots, .methods = kDequeIteratorMethods};
}

}  // namespace

constinit const TypeSpec kDequeIteratorSpec = deque_iterator_spec<false>("_collections._deque_iterator");
constinit const TypeSpec kDequeReverseIteratorSpec = deque_iterator_spec<true>("_collections._deque_reverse_iterator");

Result<Ref<>> make_deque_iterator(Thread& t, const TypeSpec& spec, Deque& deque) {
  auto iterator = TRY(allocate<DequeIterator>(t, t.type(spec)));
  iterator->deque = retain(deque);
  iterator->remaining = deque.size;
  iterator->expected_changes = deque.changes;
  return iterator;
}

Result<void> Deque::grow(Thread& t) {
  Size larger = std::max<Size>(2 * capacity, 8);
  auto* fresh = static_cast<Object**>(TRY(t.allocate_buffer(larger * sizeof(void*))));
  for (Size i = 0; i < size; ++i) fresh[i] = at(i);
  free_buffer(std::exchange(ring, fresh));
  capacity = larger;
  front = 0;
  return {};
}

void Deque::rotate(Size steps) {
  if (size <= 1) return;
  steps %= size;
  if (std::abs(steps) > size / 2) steps += steps > 0 ? -size : size;
  ++changes;
  for (; steps > 0; --steps, --front) at(-1) = at(size - 1);
  for (; steps < 0; ++steps, ++front) at(size) = at(0);
}

// Closes the gap from whichever end is nearer.
Ref<> Deque::take(Size index) {
  bool from_front = index < size / 2;
  for (Size step = from_front ? -1 : 1; index != (from_front ? 0 : size - 1); index += step)
    std::swap(at(index), at(index + step));
  return from_front ? pop_front() : pop_back();
}

void Deque::clear() {
  // The deque is empty before any __del__ can look at it.
  Object** old = std::exchange(ring, nullptr);
  Size count = std::exchange(size, 0), first = front, mask = std::exchange(capacity, 0) - 1;
  changes += count > 0;
  for (Size i = 0; i < count; ++i) decref(old[(first + i) & mask]);
  free_buffer(old);
}

}  // namespace imugi
