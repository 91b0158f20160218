#include "modules/math/integers.h"

#include <bit>

#include "bind/bind.h"
#include "types/int/arithmetic.h"

namespace imugi {
namespace {

// top * (top - 1) * ..., with `count` factors. Halving keeps the operands balanced, as fast multiplication wants.
IntResult falling_product(Thread& t, Int& top, uint64_t skipped, uint64_t count) {
  if (auto word = top.to_uint64(); word && count < 64 && std::bit_width(*word - skipped) * count <= 64) {
    uint64_t product = 1;
    for (uint64_t i = 0; i < count; ++i) product *= *word - skipped - i;
    return Int::make_unsigned(t, product);
  }
  if (count <= 1) return count == 0 ? Int::make(t, 1) : int_subtract(t, top, *TRY(Int::make_unsigned(t, skipped)));
  TRY(t.charge());
  Ref<Int> upper = TRY(falling_product(t, top, skipped, count / 2));
  return int_multiply(t, *upper, *TRY(falling_product(t, top, skipped + count / 2, count - count / 2)));
}

// The product is at least count!, and to ask for that much first spares hours of multiplying before a MemoryError.
IntResult falling_product(Thread& t, Int& top, uint64_t count) {
  if (constexpr uint64_t kMany = 1 << 24; count >= kMany)
    free_buffer(TRY(t.allocate_buffer(std::min<uint64_t>(count, kMaxSize / 4) * 3)));
  return falling_product(t, top, 0, count);
}

IntResult math_factorial(Thread& t, Object& argument) {
  Ref<Int> n = TRY(to_index(t, argument));
  if (n->is_negative()) return t.raise(exc::ValueError, "factorial() not defined for negative values");
  auto count = n->to_int64();
  if (!count) return t.raise(exc::OverflowError, "factorial() argument should not exceed {}", INT64_MAX);
  return falling_product(t, *n, *count);
}

IntResult count_selections(Thread& t, Object& from, Object& chosen, bool ordered) {
  Ref<Int> n = TRY(to_index(t, from)), k = TRY(to_index(t, chosen));
  if (n->is_negative() || k->is_negative()) {
    return t.raise(exc::ValueError, "{} must be a non-negative integer", n->is_negative() ? "n" : "k");
  }
  Ref<Int> left_out = TRY(int_subtract(t, *n, *k));
  if (left_out->is_negative()) return Int::make(t, 0);
  if (!ordered && compare_ints(*left_out, *k) < 0) k = std::move(left_out);
  auto count = k->to_int64();
  if (!count) return t.raise(exc::OverflowError, "{} must not exceed {}", ordered ? "k" : "min(n - k, k)", INT64_MAX);
  if (!ordered && bit_length(*n) <= 6) {  // Every partial result fits a word, and its product two.
    uint64_t ways = 1;
    for (int64_t i = 1; i <= *count; ++i) ways = static_cast<__uint128_t>(ways) * (n->compact_value() - *count + i) / i;
    return Int::make_unsigned(t, ways);
  }
  Ref<Int> arrangements = TRY(falling_product(t, *n, *count));
  if (ordered) return arrangements;
  return int_floor_divide(t, *arrangements, *TRY(falling_product(t, *k, *count)));
}

IntResult math_combinations(Thread& t, Object& n, Object& k) { return count_selections(t, n, k, false); }
IntResult math_permutations(Thread& t, Object& n, Object& k) {
  return t.is_none(k) ? math_factorial(t, n) : count_selections(t, n, k, true);
}

IntResult math_gcd(Thread& t, Rest numbers) {
  if (numbers.empty()) return Int::make(t, 0);
  Ref<Int> result = TRY(to_index(t, *numbers[0]));
  for (Object* number : numbers.subspan(1)) result = TRY(int_gcd(t, *result, *TRY(to_index(t, *number))));
  return int_absolute(t, *result);
}

IntResult math_lcm(Thread& t, Rest numbers) {
  Ref<Int> result = retain(Int::cached(t, 1));
  for (Object* number : numbers) {
    Ref<Int> next = TRY(to_index(t, *number));
    if (result->size == 0) continue;
    Ref<Int> common = TRY(int_gcd(t, *result, *next));
    result = TRY(int_multiply(t, *TRY(int_floor_divide(t, *result, *common)), *next));
  }
  return int_absolute(t, *result);
}

IntResult math_integer_root(Thread& t, Object& argument) {
  Ref<Int> n = TRY(to_index(t, argument));
  if (n->is_negative()) return t.raise(exc::ValueError, "isqrt() argument must be nonnegative");
  return int_square_root(t, *n);
}

constexpr Method kMathIntegerFunctions[] = {
    function<math_factorial>("factorial($module, n, /)"),
    function<math_combinations>("comb($module, n, k, /)"),
    function<math_permutations>("perm($module, n, k=None, /)"),
    function<math_gcd>("gcd($module, *integers)"),
    function<math_lcm>("lcm($module, *integers)"),
    function<math_integer_root>("isqrt($module, n, /)"),
};

}  // namespace

Table<Method> math_integer_functions() { return kMathIntegerFunctions; }

}  // namespace imugi
