#include "types/range/range.h"

#include "types/sequence.h"

namespace imugi {
namespace {

Result<Ref<>> construct_range(Thread& t, Type&, const Args& args) {
  if (args.keywords != nullptr) TRY(refuse_keywords(t, "range", args));
  if (args.count < 1 || args.count > 3) TRY(check_argument_count(t, "range", args.count, 1, 3));
  Ref<Int> start = args.count > 1 ? TRY(to_exact_index(t, args[0])) : retain(Int::cached(t, 0));
  Ref<Int> stop = TRY(to_exact_index(t, args[args.count > 1 ? 1 : 0]));
  Ref<Int> step = args.count > 2 ? TRY(to_exact_index(t, args[2])) : retain(Int::cached(t, 1));
  if (step->size == 0) return t.raise(exc::ValueError, "range() arg 3 must not be zero");
  return Range::make(t, {std::move(start), std::move(stop), std::move(step)});
}

bool range_is_true(Thread&, Range& self) {
  return self.is_small() ? self.small_length > 0 : self.large_length->size > 0;
}

Result<Size> range_length(Thread& t, Range& self) {
  return self.is_small() ? self.small_length : index_from_state(t, *self.large_length);
}

Result<Ref<Str>> range_repr(Thread& t, Range& self) {
  if (self.step->to_int64() == 1) return Str::format(t, "range({}, {})", Repr{*self.start}, Repr{*self.stop});
  return Str::format(t, "range({}, {}, {})", Repr{*self.start}, Repr{*self.stop}, Repr{*self.step});
}

// What decides a range's values, and so its equality and hash.
Result<Ref<Tuple>> range_essence(Thread& t, Range& self) {
  Ref<Int> length = TRY(self.length(t));
  Int* start = length->size > 0 ? self.start.get() : nullptr;
  return tuple_of(t, length, start, start != nullptr && length->to_int64() != 1 ? self.step.get() : nullptr);
}

Result<Hash> range_hash(Thread& t, Range& self) { return hash(t, *TRY(range_essence(t, self))); }

Result<Ref<>> range_compare(Thread& t, Range& self, Object& other, CompareOp op) {
  if (!is<Range>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  Ref<Tuple> essence = TRY(range_essence(t, self));
  return compare(t, *essence, *TRY(range_essence(t, other.as<Range>())), op);
}

Result<Ref<>> range_get_item(Thread& t, Range& self, Object& key) {
  if (key.type == t.types.slice) {
    Progression part = TRY(slice_indices(t, key.as<Slice>(), *TRY(self.length(t))));
    part.start = TRY(progress(t, *self.start, *part.start, *self.step));
    part.stop = TRY(progress(t, *self.start, *part.stop, *self.step));
    part.step = TRY(compute(t, *self.step, BinaryOp::Multiply, *part.step));
    return Range::make(t, std::move(part));
  }
  if (!has_index(key)) return t.raise(exc::TypeError, "range indices must be integers or slices, not {}", *key.type);
  Ref<Int> index = TRY(to_exact_index(t, key));
  if (self.is_small()) {
    Size position = index->to_int64().value_or(kMaxSize);
    if (wrap_index(position, self.small_length)) {
      return Int::make(t, self.start->word_value() + position * self.step->word_value());
    }
  } else {
    if (index->is_negative()) index = TRY(compute(t, *index, BinaryOp::Add, *self.large_length));
    if (!index->is_negative() && TRY(is_below(t, *index, *self.large_length))) {
      return progress(t, *self.start, *index, *self.step);
    }
  }
  return t.raise(exc::IndexError, "range object index out of range");
}

// A subclass of int may have its own idea of equality, so it is compared with each value like any other object.
bool is_plain_int(Thread& t, Object& value) { return value.type == t.types.integer || value.type == t.types.boolean; }

// Null if absent.
Result<Ref<Int>> index_of_int(Thread& t, Range& self, Int& value) {
  if (self.is_small()) {
    if (!value.is_word()) return nullptr;
    int64_t offset = value.word_value() - self.start->word_value(), step = self.step->word_value();
    if (offset % step != 0 || offset / step < 0 || offset / step >= self.small_length) return nullptr;
    return Int::make(t, offset / step);
  }
  auto parts = TRY(divmod(t, *TRY(compute(t, value, BinaryOp::Subtract, *self.start)), *self.step)).cast<Tuple>();
  Int& index = (*parts)[0].as<Int>();
  if ((*parts)[1].as<Int>().size != 0 || index.is_negative()) return nullptr;
  return retain(TRY(is_below(t, index, *self.large_length)) ? &index : nullptr);
}

// Advances past the next value equal to `wanted`, and gives how many it skipped; -1 at the end.
Result<Size> skip_to_equal(Thread& t, Object& iterator, Object& wanted) {
  for (Size skipped = 0; Ref<> value = TRY(next_item(t, iterator)); ++skipped) {
    if (TRY(same_or_equal(t, *value, wanted))) return skipped;
  }
  return -1;
}

Result<bool> range_contains(Thread& t, Range& self, Object& value) {
  if (is_plain_int(t, value)) return static_cast<bool>(TRY(index_of_int(t, self, value.as<Int>())));
  return TRY(skip_to_equal(t, *TRY(range_iter(t, self)), value)) >= 0;
}

Result<Size> range_count(Thread& t, Range& self, Object& value) {
  if (is_plain_int(t, value)) return TRY(range_contains(t, self, value)) ? 1 : 0;
  Ref<> iterator = TRY(range_iter(t, self));
  Size count = 0;
  while (TRY(skip_to_equal(t, *iterator, value)) >= 0) ++count;
  return count;
}

Result<Ref<>> range_index(Thread& t, Range& self, Object& value) {
  if (is_plain_int(t, value)) {
    if (Ref<Int> index = TRY(index_of_int(t, self, value.as<Int>()))) return index;
    return t.raise(exc::ValueError, "{} is not in range", Repr{value});
  }
  Size index = TRY(skip_to_equal(t, *TRY(range_iter(t, self)), value));
  if (index < 0) return t.raise(exc::ValueError, "sequence.index(x): x not in sequence");
  return Int::make(t, index);
}

Result<Ref<Tuple>> range_reduce(Thread& t, Range& self) {
  return tuple_of(t, self.type, TRY(tuple_of(t, self.start, self.stop, self.step)));
}

constexpr Method kRangeMethods[] = {
    method<range_reversed>("__reversed__($self, /)"),
    method<range_reduce>("__reduce__($self, /)"),
    method<range_count>("count($self, value, /)", "Count the items that equal a value."),
    method<range_index>("index($self, value, /)", "Find where a value occurs."),
};

constexpr Accessor kRangeAccessors[] = {
    member<&Range::start>("start"),
    member<&Range::stop>("stop"),
    member<&Range::step>("step"),
};

void range_slots(Slots& s) {
  s.construct = construct_range;
  s.repr = slot<range_repr>;
  s.hash = slot<range_hash>;
  s.compare = slot<range_compare>;
  s.iter = slot<range_iter>;
  s.truth = slot<range_is_true>;
  s.length = slot<range_length>;
  s.get_item = slot<range_get_item>;
  s.contains = slot<range_contains>;
}

}  // namespace

Result<Ref<Range>> Range::make(Thread& t, Progression progression) {
  Int &start = *progression.start, &stop = *progression.stop, &step = *progression.step;
  int64_t small_length = 0;
  Ref<Int> large_length;
  if (start.is_word() && stop.is_word() && step.is_word()) {
    int64_t distance = (stop.word_value() - start.word_value()) * (step.is_negative() ? -1 : 1);
    int64_t stride = std::abs(step.word_value());
    if (distance > 0) small_length = stride == 1 ? distance : (distance - 1) / stride + 1;
  } else {
    // Rounding the negated quotient down rounds the length up.
    Int& zero = Int::cached(t, 0);
    Ref<Int> negated = TRY(compute(t, *TRY(compute(t, start, BinaryOp::Subtract, stop)), BinaryOp::FloorDivide, step));
    large_length = negated->is_negative() ? TRY(compute(t, zero, BinaryOp::Subtract, *negated)) : retain(zero);
  }
  Ref<Range> self = TRY(allocate_leaf<Range>(t, *t.types.range));
  new (&self->start) Field<Int>(), new (&self->stop) Field<Int>(), new (&self->step) Field<Int>();
  new (&self->large_length) Field<Int>();
  self->start = std::move(progression.start);
  self->stop = std::move(progression.stop);
  self->step = std::move(progression.step);
  self->large_length = std::move(large_length);
  self->small_length = small_length;
  return self;
}

constinit const TypeSpec kRangeSpec = {
    .name = "range",
    .flags = type_flag::kSequence,
    .layout = layout_of<Range>(),
    .slots = range_slots,
    .methods = kRangeMethods,
    .accessors = kRangeAccessors,
    .doc = "range(stop)\nrange(start, stop[, step])\n\nThe integers from start up to, but not including, stop.",
};

}  // namespace imugi
