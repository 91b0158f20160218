// Arithmetic on magnitudes: little-endian spans of 30-bit digits without leading zeros, so zero is empty.
//
// Nothing here allocates on the caller's behalf. An operation writes to `out`, which must have the room that its
// comment states and must not overlap an operand, and returns the size of its result. Large operands are repacked
// into limbs for GMP, in a buffer of as many limbs as the matching `*_scratch` function asks for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace imugi::digits {

using Digit = uint32_t;
using Limb = unsigned long;
using View = std::span<const Digit>;

inline constexpr int kBits = 30;
inline constexpr Digit kBase = Digit{1} << kBits;
inline constexpr Digit kMask = kBase - 1;

constexpr size_t size_for_bits(size_t bits) { return bits / kBits + (bits % kBits != 0); }

// The size that remains without leading zeros.
inline size_t trim(const Digit* digits, size_t size) {
  while (size > 0 && digits[size - 1] == 0) --size;
  return size;
}

inline size_t bit_length(View a) { return a.empty() ? 0 : (a.size() - 1) * kBits + (32 - __builtin_clz(a.back())); }
size_t bit_count(View a);
// Negative, zero or positive.
int compare(View a, View b);

// Room: 3.
inline size_t from_uint64(Digit* out, uint64_t value) {
  size_t size = 0;
  for (; value != 0; value >>= kBits) out[size++] = value & kMask;
  return size;
}
std::optional<uint64_t> to_uint64(View a);

// Room: max(a, b) + 1. `out` may be the start of an operand.
size_t add(Digit* out, View a, View b);
// Needs a >= b. Room: a. `out` may be the start of an operand.
size_t subtract(Digit* out, View a, View b);
// a * factor + addend. Room: a + 1. `out` may be the start of `a`.
size_t multiply_add(Digit* out, View a, Digit factor, Digit addend);
// Writes all a.size() digits of the quotient, untrimmed, and returns the remainder. `out` may be the start of `a`.
Digit divide_by_digit(Digit* out, View a, Digit divisor);
Digit remainder_by_digit(View a, Digit divisor);

// Room: a + count / kBits + 1.
size_t shift_left(Digit* out, View a, size_t count);
// With `round_up`, adds one if a set bit is lost, as flooring a negative number needs. Room: a + 1 - count / kBits,
// and at least 1.
size_t shift_right(Digit* out, View a, size_t count, bool round_up);

struct Signed {
  View magnitude;
  bool negative = false;
};
enum class BitOperation : uint8_t { And, Or, Xor };
// Acts as on two's complement. The result points into `out`. Room: max(a, b) + 1.
Signed bitwise(Digit* out, BitOperation operation, Signed a, Signed b);

// Room: a + b.
size_t multiply_scratch(View a, View b);
size_t multiply(Digit* out, View a, View b, Limb* scratch);

// Needs a.size() >= b.size() > 0. Room: a - b + 1 for the quotient, b for the remainder.
struct DivisionSizes {
  size_t quotient, remainder;
};
size_t divide_scratch(View a, View b);
DivisionSizes divide(Digit* quotient, Digit* remainder, View a, View b, Limb* scratch);

// Room: power_size, which is nothing if the result could never fit in memory.
std::optional<size_t> power_size(View base, uint64_t exponent);
size_t power_scratch(size_t power_size);
size_t power(Digit* out, View base, uint64_t exponent, Limb* scratch);

// Needs a modulus above 1. Room: modulus.
size_t modular_power_scratch(View base, View exponent, View modulus);
size_t modular_power(Digit* out, View base, View exponent, View modulus, Limb* scratch);

// Room: max(a, b).
size_t gcd_scratch(View a, View b);
size_t gcd(Digit* out, View a, View b, Limb* scratch);

// Rounds down. Room: a / 2 + 1.
size_t square_root_scratch(View a);
size_t square_root(Digit* out, View a, Limb* scratch);

// Writes lower-case digits in a base from 2 to 36 and returns how many. Room: text_size characters.
size_t text_size(View a, int base);
size_t to_text_scratch(View a);
size_t to_text(char* out, View a, int base, Limb* scratch);

// Reads digits that are valid in `base`, skipping underscores. Room: parsed_size.
size_t parsed_size(size_t text_size, int base);
size_t from_text_scratch(size_t text_size, int base);
size_t from_text(Digit* out, std::string_view text, int base, Limb* scratch);

// Reads an integer of either byte order. The result points into `out`. Room: size_for_bits(8 * bytes.size()) + 1.
Signed from_bytes(Digit* out, std::span<const uint8_t> bytes, bool little_endian, bool is_signed);
// Fills `out` with the two's complement of `value`; false if it does not fit.
bool to_bytes(std::span<uint8_t> out, Signed value, bool little_endian, bool is_signed);

// Splits `a` into a correctly rounded fraction in [0.5, 1), or zero, and a power of two.
double to_fraction(View a, int64_t& exponent);
// Correctly rounded; nothing on overflow.
std::optional<double> to_double(View a);
// Truncates the magnitude of a finite value. Room: kDoubleSize.
inline constexpr size_t kDoubleSize = 36;
size_t from_double(Digit* out, double value);
// Compares `a` exactly with a finite value that is not negative.
int compare(View a, double b);

// a / b, correctly rounded, for b > 0; nothing on overflow.
size_t true_divide_scratch(View a, View b);
std::optional<double> true_divide(View a, View b, Limb* scratch);

}  // namespace imugi::digits
