// The coefficient of a decimal: a natural number in a few inline limbs, or in a shared block when it outgrows them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "object/bytes.h"
#include "object/number.h"

namespace imugi::decimal {

using DoubleWord = __uint128_t;

inline constexpr int kInlineLimbs = 4;    // Enough for a product at the default precision.
inline constexpr int kInlineDigits = 77;  // 10**77 is the last power of ten that fits them.
inline constexpr int kWordDigits = 19;
inline constexpr int64_t kMostDigits = 1'000'000'000;  // A longer coefficient is refused at once, with MemoryError.
using Limbs = std::array<uint64_t, kInlineLimbs>;

inline constexpr auto kPowersOfTen = [] {
  std::array<Limbs, kInlineDigits + 1> powers{};
  powers[0][0] = 1;
  for (int n = 1; n <= kInlineDigits; ++n) {
    DoubleWord carry = 0;
    for (int i = 0; i < kInlineLimbs; ++i, carry >>= 64) {
      carry += DoubleWord{powers[n - 1][i]} * 10;
      powers[n][i] = static_cast<uint64_t>(carry);
    }
  }
  return powers;
}();

inline uint64_t word_power_of_ten(int64_t count) { return kPowersOfTen[count][0]; }

// The block is used only past the inline limbs, whose unused ones are zero. It never changes once it is filled.
struct Natural {
  Natural() = default;
  Natural(uint64_t word) : limbs{word} {}
  Natural(const Natural& other) : limbs(other.limbs), large(retain(other.large)), size(other.size) {}
  Natural(Natural&&) = default;
  Natural& operator=(Natural&&) = default;
  static Natural of_double_word(DoubleWord value) {
    Natural result(static_cast<uint64_t>(value));
    result.limbs[1] = static_cast<uint64_t>(value >> 64);
    if (result.limbs[1] != 0) result.size = 2;
    return result;
  }

  bool is_word() const { return size == 1; }
  uint64_t word() const { return limbs[0]; }
  bool is_zero() const { return is_word() && word() == 0; }
  bool is_odd() const { return (data()[0] & 1) != 0; }
  uint64_t* data() { return large ? reinterpret_cast<uint64_t*>(large->data) : limbs.data(); }
  const uint64_t* data() const { return const_cast<Natural*>(this)->data(); }
  uint64_t modulo(uint64_t divisor) const;
  int64_t bit_count() const;
  bool bit(int64_t index) const;
  double log10() const;

  Limbs limbs{};
  Ref<Bytes> large;
  Size size = 1;  // Of limbs in use.
};

int compare_wide(const Natural& a, const Natural& b);
inline int compare_naturals(const Natural& a, const Natural& b) {
  if (!a.is_word() || !b.is_word()) return compare_wide(a, b);
  return a.word() < b.word() ? -1 : a.word() > b.word() ? 1 : 0;
}

struct Division {
  Natural quotient, remainder;
};

// Arithmetic on naturals. Only work on large ones can fail. That is remembered, later results mean nothing, and check()
// reports it, which keeps error paths out of the decimal algorithms.
class Naturals {
 public:
  explicit Naturals(Thread& thread) : t(thread) {}

  Natural sum(const Natural& a, const Natural& b) {
    return a.is_word() && b.is_word() ? Natural::of_double_word(DoubleWord{a.word()} + b.word()) : wide_sum(a, b);
  }
  Natural difference(const Natural& larger, const Natural& smaller) {
    return larger.is_word() ? Natural(larger.word() - smaller.word()) : wide_difference(larger, smaller);
  }
  Natural product(const Natural& a, const Natural& b) {
    return a.is_word() && b.is_word() ? Natural::of_double_word(DoubleWord{a.word()} * b.word()) : wide_product(a, b);
  }
  Division division(const Natural& a, const Natural& b) {
    if (a.is_word() && b.is_word() && b.word() != 0) return {a.word() / b.word(), a.word() % b.word()};
    return wide_division(a, b);
  }
  // a * 10**count
  Natural scaled(const Natural& a, int64_t count) {
    if (count <= 0 || a.is_zero()) return a;
    return count <= kWordDigits ? product(a, word_power_of_ten(count)) : product(a, power_of_ten(count));
  }
  int64_t digit_count(const Natural& a) {
    if (!a.is_word()) return wide_digit_count(a);
    auto estimate = static_cast<int64_t>(std::bit_width(a.word() | 1)) * 1233 >> 12;  // log10(2) is near 1233 / 4096.
    return estimate + ((a.word() | 1) >= word_power_of_ten(estimate) ? 1 : 0);
  }
  // The digits above the lowest `count`, and those.
  Division split(const Natural& a, int64_t count) {
    return count >= digit_count(a) ? Division{0, a} : division(a, power_of_ten(count));
  }
  uint64_t divide_in_place(Natural& a, uint64_t divisor);  // Gives the remainder.
  Natural power_of_ten(int64_t count);
  Natural power(uint64_t base, int64_t exponent);
  Natural square_root(const Natural& a);

  Natural magnitude_of(Int& value);
  Result<Ref<Int>> to_int(const Natural& a, bool negative = false);
  Natural read_digits(std::string_view digits);
  void write_digits(const Natural& a, char* out, int64_t count);  // Padded with zeros.

  bool can_hold(double digits);  // Fails if not.
  bool failed() const { return failed_; }
  void fail() { failed_ = true; }  // The exception is already set.
  Result<void> check() const { return failed_ ? Result<void>(Failure{}) : Result<void>(); }

  Thread& t;

 protected:
  Natural modular_power(const Natural& base, const Natural& exponent, const Natural& modulus);

 private:
  Natural wide_sum(const Natural& a, const Natural& b);
  Natural wide_difference(const Natural& larger, const Natural& smaller);
  Natural wide_product(const Natural& a, const Natural& b);
  Division wide_division(const Natural& a, const Natural& b);
  Natural through_ints(Result<Ref<Int>> (*operation)(Thread&, Int&, Int&), const Natural& a, const Natural& b);
  int64_t wide_digit_count(const Natural& a);
  bool make_room(Natural& result, Size size);  // In a new natural.

  bool failed_ = false;
};

}  // namespace imugi::decimal
