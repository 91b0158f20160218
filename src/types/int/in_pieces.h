// Arithmetic on huge ints for an interpreter that may be stopped.
//
// A call of GMP can be neither interrupted nor refused memory, so these break the work into calls of a few
// milliseconds each, with a poll between them. They are several times slower. All operands are taken as magnitudes.
#pragma once

#include <string_view>

#include "types/int/arithmetic.h"

namespace imugi::in_pieces {

// The largest operands that GMP is given at once, in stored digits.
inline constexpr size_t kProductSize = 1 << 16, kDividendSize = 1 << 15, kGcdSize = 1 << 13, kTextSize = 1 << 14;
inline constexpr size_t kShortSize = 64;  // With an operand this short, the work is linear.

inline bool splits_product(Thread& t, size_t a, size_t b) {
  return a + b > kProductSize && t.is_stoppable && std::min(a, b) > kShortSize;
}
inline bool splits_division(Thread& t, size_t a, size_t b) {
  return a > kDividendSize && t.is_stoppable && b > kShortSize && a > b + kShortSize;
}
inline bool splits_modular_power(Thread& t, size_t exponent, size_t modulus) {
  return t.is_stoppable && static_cast<double>(exponent) * (static_cast<double>(modulus) * modulus + 32) > 1 << 20;
}

IntResult multiply(Thread& t, Int& a, Int& b);
Result<IntDivision> divide(Thread& t, Int& a, Int& b);
IntResult power(Thread& t, Int& base, uint64_t exponent);  // This one keeps the sign.
IntResult modular_power(Thread& t, Int& base, Int& exponent, Int& modulus);
IntResult gcd(Thread& t, Int& a, Int& b);
IntResult square_root(Thread& t, Int& a);
// Writes exactly `count` decimal digits, padded with zeros.
Result<void> write_decimal(Thread& t, Int& a, char* out, size_t count);
// `text` holds underscores and digits that are valid in the base.
IntResult parse(Thread& t, std::string_view text, int base);

}  // namespace imugi::in_pieces
