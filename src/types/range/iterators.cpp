// The two iterators over ranges: one in machine words, which the interpreter steps itself, and one for the rest.
#include "types/range/range.h"
#include "types/sequence.h"

namespace imugi {
namespace {

Result<Ref<>> make_word_iterator(Thread& t, int64_t first, int64_t step, int64_t count) {
  auto iterator = TRY(allocate_leaf<RangeIterator>(t, *t.types.range_iterator));
  iterator->next = first;
  iterator->step = step;
  iterator->remaining = count;
  return iterator;
}

Maybe word_iterator_next(Thread& t, RangeIterator& self) {
  if (self.remaining <= 0) return nullptr;
  --self.remaining;
  return Int::make(t, std::exchange(self.next, self.next + self.step));
}

int64_t words_left(Thread&, RangeIterator& self) { return self.remaining; }

// An iterator pickles as the range that it has yet to yield.
Result<Ref<Tuple>> reduce_range_iterator(Thread& t, Int& next, Int& step, Int& remaining) {
  auto rest = TRY(Range::make(t, {retain(next), TRY(progress(t, next, remaining, step)), retain(step)}));
  return reduce_to_iter(t, *rest);
}

Result<Ref<Tuple>> word_iterator_reduce(Thread& t, RangeIterator& self) {
  Ref<Tuple> parts = TRY(tuple_of(t, self.next, self.step, self.remaining));
  return reduce_range_iterator(t, (*parts)[0].as<Int>(), (*parts)[1].as<Int>(), (*parts)[2].as<Int>());
}

Result<void> word_iterator_skip(Thread& t, RangeIterator& self, Object& state) {
  int64_t count = std::clamp<int64_t>(TRY(to_int64(t, state)), 0, self.remaining);
  self.next = static_cast<int64_t>(self.next + static_cast<uint64_t>(count) * self.step);  // Only the sum fits.
  self.remaining -= count;
  return {};
}

constexpr Method kWordIteratorMethods[] = {
    method<words_left>("__length_hint__($self, /)"),
    method<word_iterator_reduce>("__reduce__($self, /)"),
    method<word_iterator_skip>("__setstate__($self, state, /)"),
};

struct LargeRangeIterator : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  Field<Int> next, step, remaining;
  void edges(auto& visit) { visit(next, step, remaining); }
};

Result<void> large_iterator_skip(Thread& t, LargeRangeIterator& self, Int& given) {
  if (given.is_negative()) return {};
  Ref<Int> count = TRY(Int::exact(t, given));
  if (TRY(is_below(t, *self.remaining, *count))) count = retain(self.remaining);
  Ref<Int> next = TRY(progress(t, *retain(self.next), *count, *self.step));
  self.remaining = TRY(compute(t, *self.remaining, BinaryOp::Subtract, *count));
  self.next = std::move(next);
  return {};
}

Maybe large_iterator_next(Thread& t, LargeRangeIterator& self) {
  if (self.remaining->size <= 0) return nullptr;
  Ref<> value = retain(self.next);
  TRY(large_iterator_skip(t, self, Int::cached(t, 1)));
  return value;
}

Int& large_values_left(Thread&, LargeRangeIterator& self) { return *self.remaining; }

Result<Ref<Tuple>> large_iterator_reduce(Thread& t, LargeRangeIterator& self) {
  return reduce_range_iterator(t, *retain(self.next), *self.step, *retain(self.remaining));
}

constexpr Method kLargeIteratorMethods[] = {
    method<large_values_left>("__length_hint__($self, /)"),
    method<large_iterator_reduce>("__reduce__($self, /)"),
    method<large_iterator_skip>("__setstate__($self, state, /)"),
};

constinit const TypeSpec LargeRangeIterator::spec = {
    .name = "longrange_iterator",
    .layout = layout_of<LargeRangeIterator>(),
    .slots = iterator_slots<large_iterator_next>,
    .methods = kLargeIteratorMethods,
};

Result<Ref<>> make_any_iterator(Thread& t, Int& first, Int& step, Int& count) {
  Ref<Int> end = TRY(progress(t, first, count, step));
  if (first.to_int64() && step.to_int64() && count.to_int64() && end->to_int64()) {
    return make_word_iterator(t, *first.to_int64(), *step.to_int64(), *count.to_int64());
  }
  auto iterator = TRY(allocate<LargeRangeIterator>(t));
  iterator->next = retain(first);
  iterator->step = retain(step);
  iterator->remaining = retain(count);
  return iterator;
}

}  // namespace

constinit const TypeSpec kRangeIteratorSpec = {
    .name = "range_iterator",
    .layout = layout_of<RangeIterator>(),
    .slots = iterator_slots<word_iterator_next>,
    .methods = kWordIteratorMethods,
};

Result<Ref<>> range_iter(Thread& t, Range& self) {
  if (!self.is_small()) return make_any_iterator(t, *self.start, *self.step, *self.large_length);
  return make_word_iterator(t, self.start->word_value(), self.step->word_value(), self.small_length);
}

Result<Ref<>> range_reversed(Thread& t, Range& self) {
  if (self.is_small()) {
    int64_t step = self.step->word_value();
    return make_word_iterator(t, self.start->word_value() + (self.small_length - 1) * step, -step, self.small_length);
  }
  Ref<Int> step = TRY(compute(t, Int::cached(t, 0), BinaryOp::Subtract, *self.step));
  Ref<Int> end = TRY(progress(t, *self.start, *self.large_length, *self.step));
  return make_any_iterator(t, *TRY(compute(t, *end, BinaryOp::Add, *step)), *step, *self.large_length);
}

}  // namespace imugi
