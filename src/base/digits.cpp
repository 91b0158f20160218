// The operations that take linear time, which work on the digits directly.

#include "base/digits.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace imugi::digits {
namespace {

// Yields the digits of a number's two's complement, lowest first and without end. Negating twice gives the
// magnitude back, so this also converts the other way.
class Complement {
 public:
  explicit Complement(bool negative) : flip_(negative ? kMask : 0), carry_(negative) {}

  Digit next(Digit digit) {
    Digit sum = (digit ^ flip_) + carry_;
    carry_ = sum >> kBits;
    return sum & kMask;
  }

 private:
  Digit flip_, carry_;
};

Digit digit_at(View a, size_t index) { return index < a.size() ? a[index] : 0; }

bool any_bit_below(View a, size_t count) {
  size_t whole = std::min(count / kBits, a.size());
  return trim(a.data(), whole) != 0 || (digit_at(a, whole) & ((Digit{1} << count % kBits) - 1)) != 0;
}

Digit combine(BitOperation operation, Digit a, Digit b) {
  return operation == BitOperation::And ? a & b : operation == BitOperation::Or ? a | b : a ^ b;
}

}  // namespace

size_t bit_count(View a) {
  size_t count = 0;
  for (Digit digit : a) count += std::popcount(digit);
  return count;
}

int compare(View a, View b) {
  if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
  for (size_t i = a.size(); i-- > 0;) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

std::optional<uint64_t> to_uint64(View a) {
  if (bit_length(a) > 64) return std::nullopt;
  uint64_t value = 0;
  for (size_t i = a.size(); i-- > 0;) value = value << kBits | a[i];
  return value;
}

size_t add(Digit* out, View a, View b) {
  if (a.size() < b.size()) std::swap(a, b);
  Digit carry = 0;
  size_t i = 0;
  for (; i < b.size(); ++i, carry >>= kBits) out[i] = (carry += a[i] + b[i]) & kMask;
  for (; i < a.size(); ++i, carry >>= kBits) out[i] = (carry += a[i]) & kMask;
  out[i] = carry;
  return i + carry;
}

size_t subtract(Digit* out, View a, View b) {
  int32_t borrow = 0;
  size_t i = 0;
  for (; i < b.size(); ++i, borrow >>= kBits) out[i] = (borrow += static_cast<int32_t>(a[i] - b[i])) & kMask;
  for (; i < a.size(); ++i, borrow >>= kBits) out[i] = (borrow += static_cast<int32_t>(a[i])) & kMask;
  return trim(out, i);
}

size_t multiply_add(Digit* out, View a, Digit factor, Digit addend) {
  uint64_t carry = addend;
  for (size_t i = 0; i < a.size(); ++i, carry >>= kBits) out[i] = (carry += uint64_t{a[i]} * factor) & kMask;
  out[a.size()] = carry;
  return trim(out, a.size() + 1);
}

Digit divide_by_digit(Digit* out, View a, Digit divisor) {
  uint64_t remainder = 0;
  size_t i = a.size();
  if (i > 8 && divisor > 1) {
    // One division buys a reciprocal. A dividend is below 2^60, so the estimate is at most one too small.
    uint64_t reciprocal = UINT64_MAX / divisor;
    while (i-- > 0) {
      uint64_t dividend = remainder << kBits | a[i];
      auto quotient = static_cast<uint64_t>(static_cast<__uint128_t>(dividend) * reciprocal >> 64);
      remainder = dividend - quotient * divisor;
      if (remainder >= divisor) remainder -= divisor, ++quotient;
      out[i] = quotient;
    }
    return remainder;
  }
  while (i-- > 0) {
    uint64_t dividend = remainder << kBits | a[i];
    out[i] = dividend / divisor;
    remainder = dividend % divisor;
  }
  return remainder;
}

Digit remainder_by_digit(View a, Digit divisor) {
  uint64_t remainder = 0;
  for (size_t i = a.size(); i-- > 0;) remainder = (remainder << kBits | a[i]) % divisor;
  return remainder;
}

size_t shift_left(Digit* out, View a, size_t count) {
  if (a.empty()) return 0;
  size_t whole = count / kBits, part = count % kBits;
  std::fill_n(out, whole, 0);
  uint64_t carry = 0;
  for (size_t i = 0; i < a.size(); ++i, carry >>= kBits) out[whole + i] = (carry |= uint64_t{a[i]} << part) & kMask;
  out[whole + a.size()] = carry;
  return whole + a.size() + (carry != 0);
}

size_t shift_right(Digit* out, View a, size_t count, bool round_up) {
  size_t whole = std::min(count / kBits, a.size()), part = count % kBits, size = a.size() - whole;
  for (size_t i = 0; i < size; ++i) {
    out[i] = (a[whole + i] >> part | digit_at(a, whole + i + 1) << (kBits - part)) & kMask;
  }
  size = trim(out, size);
  return round_up && any_bit_below(a, count) ? multiply_add(out, {out, size}, 1, 1) : size;
}

Signed bitwise(Digit* out, BitOperation operation, Signed a, Signed b) {
  bool negative = combine(operation, a.negative, b.negative);
  size_t size = std::max(a.magnitude.size(), b.magnitude.size()) + 1;
  if (operation == BitOperation::And && !a.negative) size = std::min(size, a.magnitude.size());
  if (operation == BitOperation::And && !b.negative) size = std::min(size, b.magnitude.size());
  Complement left(a.negative), right(b.negative), result(negative);
  for (size_t i = 0; i < size; ++i) {
    out[i] = result.next(combine(operation, left.next(digit_at(a.magnitude, i)), right.next(digit_at(b.magnitude, i))));
  }
  return {{out, trim(out, size)}, negative};
}

Signed from_bytes(Digit* out, std::span<const uint8_t> bytes, bool little_endian, bool is_signed) {
  bool negative = is_signed && !bytes.empty() && (little_endian ? bytes.back() : bytes.front()) >= 0x80;
  Complement magnitude(negative);
  uint64_t pending = 0;
  size_t size = 0, bits = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    pending |= uint64_t{bytes[little_endian ? i : bytes.size() - 1 - i]} << bits;
    if ((bits += 8) < kBits) continue;
    out[size++] = magnitude.next(pending & kMask);
    pending >>= kBits;
    bits -= kBits;
  }
  out[size++] = magnitude.next((negative ? pending | UINT64_MAX << bits : pending) & kMask);
  return {{out, trim(out, size)}, negative};
}

bool to_bytes(std::span<uint8_t> out, Signed value, bool little_endian, bool is_signed) {
  Complement complement(value.negative);
  uint64_t pending = 0;
  size_t index = 0, bits = 0;
  uint8_t byte = 0;
  for (size_t i = 0; i < out.size(); ++i, pending >>= 8, bits -= 8) {
    if (bits < 8) {
      pending |= uint64_t{complement.next(digit_at(value.magnitude, index++))} << bits;
      bits += kBits;
    }
    out[little_endian ? i : out.size() - 1 - i] = byte = pending & 0xFF;
  }
  if (bit_length(value.magnitude) > 8 * out.size()) return false;
  return is_signed ? (byte >= 0x80) == value.negative : !value.negative;
}

double to_fraction(View a, int64_t& exponent) {
  // The top 63 bits, with a sticky bit for the rest, round as the whole number would.
  size_t bits = bit_length(a), dropped = bits > 63 ? bits - 63 : 0;
  Digit top[5];
  uint64_t kept = to_uint64({top, shift_right(top, a, dropped, false)}).value_or(0) | any_bit_below(a, dropped);
  int kept_exponent = 0;
  double fraction = std::frexp(static_cast<double>(kept), &kept_exponent);
  exponent = static_cast<int64_t>(dropped) + kept_exponent;
  return fraction;
}

std::optional<double> to_double(View a) {
  if (auto word = to_uint64(a)) return static_cast<double>(*word);
  int64_t exponent = 0;
  double fraction = to_fraction(a, exponent);
  if (exponent > DBL_MAX_EXP) return std::nullopt;
  return std::ldexp(fraction, static_cast<int>(exponent));
}

size_t from_double(Digit* out, double value) {
  value = std::fabs(value);
  if (value < 0x1p64) return from_uint64(out, static_cast<uint64_t>(value));
  int exponent = 0;
  Digit mantissa[3];
  size_t size = from_uint64(mantissa, static_cast<uint64_t>(std::frexp(value, &exponent) * 0x1p53));
  return shift_left(out, {mantissa, size}, exponent - DBL_MANT_DIG);
}

int compare(View a, double b) {
  Digit whole[kDoubleSize];
  int order = compare(a, View(whole, from_double(whole, b)));
  return order == 0 && b != std::floor(b) ? -1 : order;
}

}  // namespace imugi::digits
