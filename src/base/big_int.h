// An integer of any size with Python's semantics, for the parser and the constant folder.
//
// It allocates from the C++ heap, so callers bound the size of what they compute.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/digits.h"

namespace imugi {

class BigInt {
 public:
  BigInt() = default;
  BigInt(int64_t value);  // NOLINT(google-explicit-constructor): an integer is an integer.
  BigInt(digits::View magnitude, bool negative);
  // `text` holds only underscores and digits valid in `base`: no sign and no prefix.
  static BigInt parse(std::string_view text, int base);

  digits::View magnitude() const { return digits_; }
  bool is_negative() const { return negative_; }
  bool is_zero() const { return digits_.empty(); }
  size_t bit_length() const { return digits::bit_length(digits_); }

  std::optional<int64_t> to_int64() const;
  std::optional<double> to_double() const;  // Nothing on overflow.
  std::string to_string(int base = 10) const;

  bool operator==(const BigInt&) const = default;
  std::strong_ordering operator<=>(const BigInt& other) const;

  BigInt operator-() const { return {digits_, !negative_}; }
  BigInt operator~() const { return -*this - 1; }
  BigInt operator+(const BigInt& other) const;
  BigInt operator-(const BigInt& other) const { return *this + -other; }
  BigInt operator*(const BigInt& other) const;
  BigInt operator<<(size_t count) const;
  BigInt operator>>(size_t count) const;
  BigInt operator&(const BigInt& other) const { return bitwise(digits::BitOperation::And, other); }
  BigInt operator|(const BigInt& other) const { return bitwise(digits::BitOperation::Or, other); }
  BigInt operator^(const BigInt& other) const { return bitwise(digits::BitOperation::Xor, other); }
  BigInt power(uint64_t exponent) const;

  // The divisor must not be zero.
  BigInt floor_divide(const BigInt& divisor) const;
  BigInt modulo(const BigInt& divisor) const { return *this - floor_divide(divisor) * divisor; }
  std::optional<double> true_divide(const BigInt& divisor) const;  // Nothing on overflow.

 private:
  // Builds a number from what `fill(Digit*)` writes into `room` digits.
  template <class Fill>
  static BigInt build(size_t room, bool negative, Fill fill);
  BigInt bitwise(digits::BitOperation operation, const BigInt& other) const;

  std::vector<digits::Digit> digits_;
  bool negative_ = false;
};

}  // namespace imugi
