// Shorthand for the arithmetic of ranges and slices, whose ints may be of any size.
#pragma once

#include "object/iterators.h"
#include "object/protocols.h"

namespace imugi {

// Both operands must be exact ints.
inline Result<Ref<Int>> compute(Thread& t, Int& left, BinaryOp op, Int& right) {
  return TRY(binary_operation(t, left, right, op)).cast<Int>();
}

// start + index * step
inline Result<Ref<Int>> progress(Thread& t, Int& start, Int& index, Int& step) {
  return compute(t, start, BinaryOp::Add, *TRY(compute(t, index, BinaryOp::Multiply, step)));
}

inline Result<bool> is_below(Thread& t, Int& left, Int& right) {
  return compare_truth(t, left, right, CompareOp::Less);
}

inline Result<Ref<Int>> to_exact_index(Thread& t, Object& object) {
  if (object.type == t.types.integer) return retain(object.as<Int>());
  return Int::exact(t, *TRY(to_index(t, object)));
}

struct Progression {
  Ref<Int> start, stop, step;
};

// slice.indices(length)
Result<Progression> slice_indices(Thread& t, Slice& slice, Int& length);

}  // namespace imugi
