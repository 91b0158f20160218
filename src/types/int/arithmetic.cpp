#include "types/int/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "types/float/float.h"
#include "types/int/in_pieces.h"

namespace imugi {
namespace {

using digits::BitOperation;
using digits::Digit;
using digits::Limb;

constexpr int64_t kLargestExactInDouble = int64_t{1} << 53;

bool both_words(const Int& a, const Int& b) { return a.is_word() && b.is_word(); }

// a + b, with b's sign given.
IntResult add_signed(Thread& t, const Int& a, const Int& b, bool b_is_negative) {
  bool same_sign = a.is_negative() == b_is_negative;
  bool b_leads =
      same_sign ? digits_of(a).size() < digits_of(b).size() : digits::compare(digits_of(a), digits_of(b)) < 0;
  const Int &larger = b_leads ? b : a, &smaller = b_leads ? a : b;
  return build_int(t, digits_of(larger).size() + same_sign, b_leads ? b_is_negative : a.is_negative(), [&](Digit* out) {
    return same_sign ? digits::add(out, digits_of(larger), digits_of(smaller))
                     : digits::subtract(out, digits_of(larger), digits_of(smaller));
  });
}

struct WordDivision {
  int64_t quotient, remainder;
};

WordDivision divide_words(int64_t a, int64_t b) {
  int64_t quotient = a / b, remainder = a % b;
  if (remainder != 0 && (remainder ^ b) < 0) return {quotient - 1, remainder + b};
  return {quotient, remainder};
}

Failure raise_division_by_zero(Thread& t) {
  return t.raise(exc::ZeroDivisionError, "integer division or modulo by zero");
}

// CPython then hands back the dividend itself as the remainder, which `is` can tell.
bool is_plainly_its_own_remainder(const Int& a, const Int& b) {
  if (a.is_negative() != b.is_negative() || b.is_compact()) return false;
  return a.digit_count() < b.digit_count() ||
         (a.size == b.size && a.digits[a.digit_count() - 1] < b.digits[b.digit_count() - 1]);
}

// divmod(a, b), from that of their magnitudes.
Result<IntDivision> floored(Thread& t, IntDivision division, Int& a, Int& b) {
  auto& [quotient, remainder] = division;
  if (a.is_negative()) remainder = TRY(int_negate(t, *remainder));
  if (a.is_negative() == b.is_negative()) return division;
  quotient = TRY(int_subtract(t, Int::cached(t, remainder->size != 0 ? -1 : 0), *quotient));
  if (remainder->size != 0) remainder = TRY(int_add(t, *remainder, b));
  return division;
}

IntResult bitwise(Thread& t, Int& a, Int& b, BitOperation operation) {
  if (both_words(a, b)) {
    int64_t x = a.word_value(), y = b.word_value();
    return Int::make(t, operation == BitOperation::And ? x & y : operation == BitOperation::Or ? x | y : x ^ y);
  }
  // A mask, the usual way to wrap a product to a machine word.
  if (operation == BitOperation::And) {
    if (auto mask = b.to_uint64()) return Int::make_unsigned(t, a.low_bits() & *mask);
  }
  Ref<Int> result = TRY(Int::with_digits(t, std::max(a.digit_count(), b.digit_count()) + 1));
  digits::Signed value = digits::bitwise(result->digits, operation, signed_digits_of(a), signed_digits_of(b));
  result->size = std::ssize(value.magnitude);
  return Int::normalize(t, std::move(result), value.negative);
}

Result<size_t> shift_count(Thread& t, Int& count) {
  if (count.is_negative()) return t.raise(exc::ValueError, "negative shift count");
  return count.is_compact() ? count.digits[0] : count.to_uint64().value_or(SIZE_MAX);
}

Result<Ref<>> plain_power(Thread& t, Int& base, Int& exponent) {
  if (exponent.is_negative()) {
    double real_base = TRY(base.to_double(t));
    return float_binary(t, real_base, TRY(exponent.to_double(t)), BinaryOp::Power);
  }
  // Only 0, 1 and -1 survive an exponent beyond a word, and for them its parity is all that counts.
  return int_power(t, base, exponent.to_uint64().value_or(UINT64_MAX - 1 + (exponent.digits[0] & 1)));
}

// Euclid's extended algorithm, for 0 <= value < modulus.
IntResult modular_inverse(Thread& t, Int& value, Int& modulus) {
  Ref<Int> a = retain(value), b = retain(modulus);
  Ref<Int> a_factor = retain(Int::cached(t, 1)), b_factor = retain(Int::cached(t, 0));
  while (b->size != 0) {
    TRY(t.charge());
    IntDivision division = TRY(int_divmod(t, *a, *b));
    a = std::exchange(b, std::move(division.remainder));
    Ref<Int> next = TRY(int_subtract(t, *a_factor, *TRY(int_multiply(t, *division.quotient, *b_factor))));
    a_factor = std::exchange(b_factor, std::move(next));
  }
  if (a->to_int64() != 1) return t.raise(exc::ValueError, "base is not invertible for the given modulus");
  return int_modulo(t, *a_factor, modulus);
}

}  // namespace

IntResult int_from_digits(Thread& t, digits::Signed value) {
  return build_int(t, value.magnitude.size(), value.negative,
                   [&](Digit* out) { return std::copy(value.magnitude.begin(), value.magnitude.end(), out) - out; });
}

IntResult int_from_double(Thread& t, double value) {
  if (std::fabs(value) < 0x1p63) return Int::make(t, static_cast<int64_t>(value));
  if (std::isinf(value)) return t.raise(exc::OverflowError, "cannot convert float infinity to integer");
  if (std::isnan(value)) return t.raise(exc::ValueError, "cannot convert float NaN to integer");
  Digit whole[digits::kDoubleSize];
  return int_from_digits(t, {{whole, digits::from_double(whole, value)}, value < 0});
}

IntResult int_from_bytes(Thread& t, std::span<const uint8_t> bytes, bool little_endian, bool is_signed) {
  if (bytes.size() <= sizeof(uint64_t) && !is_signed) {
    uint64_t word = 0;
    for (size_t i = 0; i < bytes.size(); ++i) word = word << 8 | bytes[little_endian ? bytes.size() - 1 - i : i];
    return Int::make_unsigned(t, word);
  }
  Ref<Int> result = TRY(Int::with_digits(t, static_cast<Size>(digits::size_for_bits(8 * bytes.size()) + 1)));
  digits::Signed value = digits::from_bytes(result->digits, bytes, little_endian, is_signed);
  result->size = std::ssize(value.magnitude);
  return Int::normalize(t, std::move(result), value.negative);
}

int compare_ints(Int& a, Int& b) {
  if (a.size != b.size) return a.size < b.size ? -1 : 1;
  for (Size i = a.digit_count(); i-- > 0;) {
    if (a.digits[i] != b.digits[i]) return (a.digits[i] < b.digits[i]) != a.is_negative() ? -1 : 1;
  }
  return 0;
}

IntResult int_add(Thread& t, Int& a, Int& b) {
  if (both_words(a, b)) return Int::make(t, a.word_value() + b.word_value());
  return add_signed(t, a, b, b.is_negative());
}

IntResult int_subtract(Thread& t, Int& a, Int& b) {
  if (both_words(a, b)) return Int::make(t, a.word_value() - b.word_value());
  return add_signed(t, a, b, !b.is_negative());
}

IntResult int_multiply(Thread& t, Int& a, Int& b) {
  int64_t product = 0;
  if (both_words(a, b) && !__builtin_mul_overflow(a.word_value(), b.word_value(), &product))
    return Int::make(t, product);
  digits::View x = digits_of(a), y = digits_of(b);
  if (in_pieces::splits_product(t, x.size(), y.size())) [[unlikely]] {
    Ref<Int> magnitude = TRY(in_pieces::multiply(t, a, b));
    return a.is_negative() != b.is_negative() ? int_negate(t, *magnitude) : std::move(magnitude);
  }
  LimbScratch scratch;
  Limb* limbs = TRY(scratch.take(t, digits::multiply_scratch(x, y)));
  return build_int(t, x.size() + y.size(), a.is_negative() != b.is_negative(),
                   [&](Digit* out) { return digits::multiply(out, x, y, limbs); });
}

Result<IntDivision> int_divmod(Thread& t, Int& a, Int& b) {
  if (b.size == 0) return raise_division_by_zero(t);
  if (is_plainly_its_own_remainder(a, b)) return IntDivision{retain(Int::cached(t, 0)), TRY(Int::exact(t, a))};
  if (both_words(a, b)) {
    WordDivision division = divide_words(a.word_value(), b.word_value());
    Ref<Int> quotient = TRY(Int::make(t, division.quotient));
    Ref<Int> remainder = TRY(Int::make(t, division.remainder));
    return IntDivision{std::move(quotient), std::move(remainder)};
  }
  bool negative = a.is_negative() != b.is_negative() && a.size != 0;
  if (a.digit_count() < b.digit_count()) {
    Ref<Int> remainder = TRY(negative ? int_add(t, a, b) : Int::exact(t, a));
    return IntDivision{retain(Int::cached(t, negative ? -1 : 0)), std::move(remainder)};
  }
  digits::View x = digits_of(a), y = digits_of(b);
  if (in_pieces::splits_division(t, x.size(), y.size())) [[unlikely]]
    return floored(t, TRY(in_pieces::divide(t, a, b)), a, b);
  LimbScratch scratch;
  Limb* limbs = TRY(scratch.take(t, digits::divide_scratch(x, y)));
  Ref<Int> quotient = TRY(Int::with_digits(t, a.digit_count() - b.digit_count() + 2));
  Ref<Int> remainder = TRY(Int::with_digits(t, b.digit_count()));
  digits::DivisionSizes sizes = digits::divide(quotient->digits, remainder->digits, x, y, limbs);
  if (negative && sizes.remainder != 0) {  // Round towards minus infinity.
    sizes.quotient = digits::multiply_add(quotient->digits, {quotient->digits, sizes.quotient}, 1, 1);
    sizes.remainder = digits::subtract(remainder->digits, y, {remainder->digits, sizes.remainder});
  }
  quotient->size = static_cast<Size>(sizes.quotient);
  remainder->size = static_cast<Size>(sizes.remainder);
  return IntDivision{Int::normalize(t, std::move(quotient), negative),
                     Int::normalize(t, std::move(remainder), b.is_negative())};
}

IntResult int_floor_divide(Thread& t, Int& a, Int& b) {
  if (both_words(a, b) && b.size != 0) return Int::make(t, divide_words(a.word_value(), b.word_value()).quotient);
  return std::move(TRY(int_divmod(t, a, b)).quotient);
}

IntResult int_modulo(Thread& t, Int& a, Int& b) {
  if (b.size == 0) return t.raise(exc::ZeroDivisionError, "integer modulo by zero");
  if (is_plainly_its_own_remainder(a, b)) return Int::exact(t, a);
  if (both_words(a, b)) return Int::make(t, divide_words(a.word_value(), b.word_value()).remainder);
  if (b.is_word() && a.size > 0 && a.size <= 4 && !b.is_negative()) {  // A product of two words, reduced.
    __uint128_t wide = 0;
    for (Size i = a.size; i-- > 0;) wide = wide << Int::kDigitBits | a.digits[i];
    return Int::make(t, static_cast<int64_t>(wide % static_cast<uint64_t>(b.word_value())));
  }
  if (b.is_compact()) {
    int64_t remainder = digits::remainder_by_digit(digits_of(a), b.digits[0]);
    return Int::make(t, divide_words(a.is_negative() ? -remainder : remainder, b.compact_value()).remainder);
  }
  return std::move(TRY(int_divmod(t, a, b)).remainder);
}

Result<double> int_true_divide(Thread& t, Int& a, Int& b) {
  if (b.size == 0) return t.raise(exc::ZeroDivisionError, "division by zero");
  if (both_words(a, b) && std::max(std::abs(a.word_value()), std::abs(b.word_value())) <= kLargestExactInDouble) {
    return static_cast<double>(a.word_value()) / static_cast<double>(b.word_value());
  }
  digits::View x = digits_of(a), y = digits_of(b);
  LimbScratch scratch;
  auto quotient = digits::true_divide(x, y, TRY(scratch.take(t, digits::true_divide_scratch(x, y))));
  if (!quotient) return t.raise(exc::OverflowError, "integer division result too large for a float");
  return a.is_negative() != b.is_negative() ? -*quotient : *quotient;
}

IntResult int_shift_left(Thread& t, Int& a, size_t count) {
  if (a.size == 0) return Int::make(t, 0);
  if (count < 63 && bit_length(a) + count < 63 && a.is_word()) return Int::make(t, a.word_value() << count);
  size_t room = count == SIZE_MAX ? SIZE_MAX : a.digit_count() + count / Int::kDigitBits + 1;
  return build_int(t, room, a.is_negative(), [&](Digit* out) { return digits::shift_left(out, digits_of(a), count); });
}

IntResult int_shift_right(Thread& t, Int& a, size_t count) {
  if (a.is_word()) return Int::make(t, a.word_value() >> std::min<size_t>(count, 63));
  digits::View x = digits_of(a);
  return build_int(t, x.size() + 1 - std::min(count / Int::kDigitBits, x.size()), a.is_negative(),
                   [&](Digit* out) { return digits::shift_right(out, x, count, a.is_negative()); });
}

IntResult int_negate(Thread& t, Int& a) {
  return a.is_word() ? Int::make(t, -a.word_value()) : int_from_digits(t, {digits_of(a), !a.is_negative()});
}

IntResult int_absolute(Thread& t, Int& a) { return a.is_negative() ? int_negate(t, a) : Int::exact(t, a); }

IntResult int_gcd(Thread& t, Int& a, Int& b) {
  // One division first, since the binary algorithm is slow to close a gap in size.
  if (both_words(a, b) && b.size != 0) return Int::make(t, std::gcd(a.word_value() % b.word_value(), b.word_value()));
  digits::View x = digits_of(a), y = digits_of(b);
  if (t.is_stoppable && std::max(x.size(), y.size()) > in_pieces::kGcdSize) return in_pieces::gcd(t, a, b);
  LimbScratch scratch;
  Limb* limbs = TRY(scratch.take(t, digits::gcd_scratch(x, y)));
  return build_int(t, std::max(x.size(), y.size()), false, [&](Digit* out) { return digits::gcd(out, x, y, limbs); });
}

IntResult int_square_root(Thread& t, Int& a) {
  if (a.is_word()) {
    auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(a.word_value())));
    return Int::make(t, root - (root * root > a.word_value()));
  }
  digits::View x = digits_of(a);
  if (t.is_stoppable && x.size() > in_pieces::kDividendSize) return in_pieces::square_root(t, a);
  LimbScratch scratch;
  Limb* limbs = TRY(scratch.take(t, digits::square_root_scratch(x)));
  return build_int(t, x.size() / 2 + 1, false, [&](Digit* out) { return digits::square_root(out, x, limbs); });
}

IntResult int_power(Thread& t, Int& base, uint64_t exponent) {
  if (base.is_word() && exponent < 64 && bit_length(base) * exponent < 64) {
    uint64_t result = 1;
    for (uint64_t square = base.word_value(); exponent != 0; exponent >>= 1, square *= square) {
      if (exponent & 1) result *= square;
    }
    return Int::make(t, static_cast<int64_t>(result));
  }
  if (exponent == 2) return int_multiply(t, base, base);
  auto room = digits::power_size(digits_of(base), exponent);
  if (!room || *room > t.heap.limit() / sizeof(Digit)) return t.raise_no_memory();
  if (t.is_stoppable && *room > in_pieces::kProductSize) return in_pieces::power(t, base, exponent);
  LimbScratch scratch;
  Limb* limbs = TRY(scratch.take(t, digits::power_scratch(*room)));
  return build_int(t, *room, base.is_negative() && exponent % 2 == 1,
                   [&](Digit* out) { return digits::power(out, digits_of(base), exponent, limbs); });
}

IntResult int_modular_power(Thread& t, Int& base, Int& exponent, Int& modulus) {
  if (modulus.size == 0) return t.raise(exc::ValueError, "pow() 3rd argument cannot be 0");
  if (bit_length(modulus) == 1) return Int::make(t, 0);
  Ref<Int> positive = TRY(int_absolute(t, modulus));
  Ref<Int> reduced = TRY(int_modulo(t, base, *positive));
  if (exponent.is_negative()) reduced = TRY(modular_inverse(t, *reduced, *positive));
  digits::View x = digits_of(*reduced), e = digits_of(exponent), m = digits_of(modulus);
  LimbScratch scratch;
  Limb* limbs = TRY(scratch.take(t, digits::modular_power_scratch(x, e, m)));
  Ref<Int> result =
      TRY(in_pieces::splits_modular_power(t, e.size(), m.size())
              ? in_pieces::modular_power(t, *reduced, exponent, *positive)
              : build_int(t, m.size(), false, [&](Digit* out) { return digits::modular_power(out, x, e, m, limbs); }));
  if (modulus.is_negative() && result->size != 0) return int_add(t, *result, modulus);
  return result;
}

Result<Ref<>> int_binary(Thread& t, Int& a, Int& b, BinaryOp op) {
  switch (op) {
    case BinaryOp::Add: return int_add(t, a, b);
    case BinaryOp::Subtract: return int_subtract(t, a, b);
    case BinaryOp::Multiply: return int_multiply(t, a, b);
    case BinaryOp::FloorDivide: return int_floor_divide(t, a, b);
    case BinaryOp::Remainder: return int_modulo(t, a, b);
    case BinaryOp::TrueDivide: return Float::make(t, TRY(int_true_divide(t, a, b)));
    case BinaryOp::Power: return plain_power(t, a, b);
    case BinaryOp::LeftShift: return int_shift_left(t, a, TRY(shift_count(t, b)));
    case BinaryOp::RightShift: return int_shift_right(t, a, TRY(shift_count(t, b)));
    case BinaryOp::And: return bitwise(t, a, b, BitOperation::And);
    case BinaryOp::Or: return bitwise(t, a, b, BitOperation::Or);
    case BinaryOp::Xor: return bitwise(t, a, b, BitOperation::Xor);
    default: return t.not_implemented();
  }
}

}  // namespace imugi
