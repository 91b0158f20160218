// Arithmetic on ints of any size. Every result is an exact int, and the cached one if it is small.
#pragma once

#include "base/digits.h"
#include "object/number.h"

namespace imugi {

using IntResult = Result<Ref<Int>>;

inline digits::View digits_of(const Int& value) { return {value.digits, static_cast<size_t>(value.digit_count())}; }
inline digits::Signed signed_digits_of(const Int& value) { return {digits_of(value), value.is_negative()}; }
inline size_t bit_length(const Int& value) { return digits::bit_length(digits_of(value)); }

IntResult int_from_digits(Thread& t, digits::Signed value);
IntResult int_from_double(Thread& t, double value);  // Truncates.
IntResult int_from_bytes(Thread& t, std::span<const uint8_t> bytes, bool little_endian, bool is_signed);

// Negative, zero or positive.
int compare_ints(Int& a, Int& b);

// Any plain operator but `@`. Two bools count as ints here.
Result<Ref<>> int_binary(Thread& t, Int& a, Int& b, BinaryOp op);

IntResult int_add(Thread& t, Int& a, Int& b);
IntResult int_subtract(Thread& t, Int& a, Int& b);
IntResult int_multiply(Thread& t, Int& a, Int& b);
IntResult int_floor_divide(Thread& t, Int& a, Int& b);
IntResult int_modulo(Thread& t, Int& a, Int& b);
Result<double> int_true_divide(Thread& t, Int& a, Int& b);
IntResult int_shift_left(Thread& t, Int& a, size_t count);
IntResult int_shift_right(Thread& t, Int& a, size_t count);
IntResult int_negate(Thread& t, Int& a);
IntResult int_absolute(Thread& t, Int& a);
IntResult int_gcd(Thread& t, Int& a, Int& b);
IntResult int_square_root(Thread& t, Int& a);  // Of a value that is not negative.
IntResult int_power(Thread& t, Int& base, uint64_t exponent);
IntResult int_modular_power(Thread& t, Int& base, Int& exponent, Int& modulus);

struct IntDivision {
  Ref<Int> quotient, remainder;
};
Result<IntDivision> int_divmod(Thread& t, Int& a, Int& b);

// Working memory for one of the large operations in base/digits.h.
class LimbScratch {
 public:
  LimbScratch() = default;
  LimbScratch(const LimbScratch&) = delete;
  ~LimbScratch() { free_buffer(large_); }

  Result<digits::Limb*> take(Thread& t, size_t count) {
    if (count <= std::size(small_)) return +small_;
    TRY(t.charge(static_cast<Size>(count)));
    large_ = TRY(t.allocate_buffer(count * sizeof(digits::Limb)));
    return static_cast<digits::Limb*>(large_);
  }

 private:
  void* large_ = nullptr;
  digits::Limb small_[128];
};

// An int of the digits that `fill(Digit*)` writes into this much room, and counts.
template <class Fill>
IntResult build_int(Thread& t, size_t room, bool negative, Fill fill) {
  Ref<Int> result = TRY(Int::with_digits(t, static_cast<Size>(room)));
  result->size = static_cast<Size>(fill(+result->digits));
  return Int::normalize(t, std::move(result), negative);
}

}  // namespace imugi
