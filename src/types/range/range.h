// Ranges. Nearly all are *small*, and are measured, indexed and iterated in machine words.
#pragma once

#include "types/range/arithmetic.h"

namespace imugi {

struct Range : Object {
  static constexpr const TypeSpec* kCoreSpec = &kRangeSpec;
  static constexpr bool kAcyclic = true;

  Field<Int> start, stop, step;  // Exact ints.
  Field<Int> large_length;       // Null for a small range: one whose three ints have at most two digits.
  int64_t small_length = 0;
  void edges(auto& visit) { visit(start, stop, step, large_length); }

  bool is_small() const { return !large_length; }
  Result<Ref<Int>> length(Thread& t) const { return is_small() ? Int::make(t, small_length) : retain(large_length); }

  static Result<Ref<Range>> make(Thread& t, Progression progression);
};

Result<Ref<>> range_iter(Thread& t, Range& self);
Result<Ref<>> range_reversed(Thread& t, Range& self);

}  // namespace imugi
