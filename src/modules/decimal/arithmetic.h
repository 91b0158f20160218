// The General Decimal Arithmetic Specification's numbers and operations, free of Python's classes.
#pragma once

#include "modules/decimal/natural.h"

namespace imugi::decimal {

inline constexpr int64_t kMaxPrecision = 999'999'999'999'999'999;
inline constexpr int64_t kMaxExponent = kMaxPrecision;
inline constexpr int64_t kMinTinyExponent = -kMaxExponent - (kMaxPrecision - 1);
// Beyond every context's range, yet safe to add to. Exponents from outside are cut to it.
inline constexpr int64_t kWildExponent = 4 * kMaxExponent;

enum class Rounding : uint8_t { Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, ZeroFiveUp };
inline constexpr const char* kRoundingNames[] = {"ROUND_UP",      "ROUND_DOWN",      "ROUND_CEILING",   "ROUND_FLOOR",
                                                 "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_HALF_EVEN", "ROUND_05UP"};

// When several conditions are trapped, the first decides the exception. The first five all signal InvalidOperation.
enum Condition : uint32_t {
  kInvalidOperation = 1 << 0,
  kConversionSyntax = 1 << 1,
  kDivisionImpossible = 1 << 2,
  kDivisionUndefined = 1 << 3,
  kInvalidContext = 1 << 4,
  kFloatOperation = 1 << 5,
  kDivisionByZero = 1 << 6,
  kOverflow = 1 << 7,
  kUnderflow = 1 << 8,
  kSubnormal = 1 << 9,
  kInexact = 1 << 10,
  kRounded = 1 << 11,
  kClamped = 1 << 12,
  kAnyInvalid = kFloatOperation - 1,
};

struct Settings {
  int64_t precision = 28, min_exponent = -999'999, max_exponent = 999'999;
  Rounding rounding = Rounding::HalfEven;
  bool capitals = true, clamp = false;

  int64_t tiny_exponent() const { return min_exponent - precision + 1; }
  int64_t payload_digits() const { return precision - (clamp ? 1 : 0); }
  int64_t top_exponent() const { return max_exponent - precision + 1; }
};
inline constexpr Settings kWidestSettings = {kMaxPrecision, -kMaxExponent, kMaxExponent};

enum class Form : uint8_t { Finite, Infinite, QuietNan, SignalingNan };

struct Number {
  Natural coefficient = {};  // A NaN's payload.
  int64_t digits = 1;
  int64_t exponent = 0;
  bool negative = false;
  Form form = Form::Finite;

  static Number special(Form form, bool negative = false) { return {.negative = negative, .form = form}; }
  bool is_finite() const { return form == Form::Finite; }
  bool is_infinite() const { return form == Form::Infinite; }
  bool is_nan() const { return form >= Form::QuietNan; }
  bool is_quiet_nan() const { return form == Form::QuietNan; }
  bool is_signaling() const { return form == Form::SignalingNan; }
  bool is_signed() const { return negative; }
  bool is_zero() const { return is_finite() && coefficient.is_zero(); }
  bool is_canonical() const { return true; }
  int64_t adjusted() const { return exponent + digits - 1; }
};

// Operations under some settings, and the conditions that they have met.
class Calculation : public Naturals {
 public:
  Calculation(Thread& thread, const Settings& given) : Naturals(thread), settings(given) {}

  Number number(bool negative, Natural&& coefficient, int64_t exponent) {
    int64_t digits = digit_count(coefficient);
    return {std::move(coefficient), digits, exponent, negative};
  }
  Number number(Int& value) { return number(value.is_negative(), magnitude_of(value), 0); }
  Number integer(int64_t value) { return number(value < 0, std::abs(value), 0); }
  Number exact_double(double value);
  Number invalid(Condition condition = kInvalidOperation) {
    status |= condition;
    return Number::special(Form::QuietNan);
  }

  // Brings a finite number within the precision and the exponent limits.
  void fit(Number& a) {
    if (a.digits > settings.precision || a.adjusted() < settings.min_exponent || a.adjusted() > settings.max_exponent ||
        settings.clamp) {
      fit_slowly(a);
    }
  }
  // Gives a finite number this exponent, with no regard for the limits. True if that changed its value.
  bool rescale(Number& a, int64_t exponent);
  void strip_zeros(Number& a, int64_t most);
  int order(const Number& a, const Number& b);  // Of two that are not NaNs: -1, 0 or 1.

  Number apply(const Number& a);
  Number plus(const Number& a) { return with_sign(a, a.negative); }
  Number minus(const Number& a) { return with_sign(a, !a.negative); }
  Number absolute(const Number& a) { return with_sign(a, false); }
  Number normalize(const Number& a);
  Number to_integral(const Number& a);
  Number to_integral_exact(const Number& a);
  Number sqrt(const Number& a);
  Number add(const Number& a, const Number& b) { return signed_add(a, b, b.negative); }
  Number subtract(const Number& a, const Number& b) { return signed_add(a, b, !b.negative); }
  Number multiply(const Number& a, const Number& b);
  Number divide(const Number& a, const Number& b);
  Number divide_int(const Number& a, const Number& b);
  Number remainder(const Number& a, const Number& b);
  std::pair<Number, Number> divide_whole(const Number& a, const Number& b);
  Number quantize(const Number& a, const Number& b);
  Number scaleb(const Number& a, const Number& b);
  Number compare(const Number& a, const Number& b);
  Number max(const Number& a, const Number& b) { return extreme(a, b, 1); }
  Number min(const Number& a, const Number& b) { return extreme(a, b, -1); }
  Number fma(const Number& a, const Number& b, const Number& c);
  Number remainder_near(const Number& a, const Number& b);
  Number compare_signal(const Number& a, const Number& b);
  Number max_magnitude(const Number& a, const Number& b) { return extreme(a, b, 1, true); }
  Number min_magnitude(const Number& a, const Number& b) { return extreme(a, b, -1, true); }

  // On the representation rather than the value: digits.cpp.
  Number copy_abs(const Number& a) { return copy_sign(a, {}); }
  Number copy_negate(const Number& a) { return copy_sign(a, {.negative = !a.negative}); }
  Number copy_sign(const Number& a, const Number& b);
  Number compare_total(const Number& a, const Number& b);
  Number compare_total_magnitude(const Number& a, const Number& b) { return compare_total(copy_abs(a), copy_abs(b)); }
  Number logb(const Number& a);
  Number next_plus(const Number& a) { return neighbour(a, false); }
  Number next_minus(const Number& a) { return neighbour(a, true); }
  Number next_toward(const Number& a, const Number& b);
  Number shift(const Number& a, const Number& b) { return move_digits(a, b, false); }
  Number rotate(const Number& a, const Number& b) { return move_digits(a, b, true); }
  Number logical_and(const Number& a, const Number& b) { return logical(a, b, 0b100); }
  Number logical_or(const Number& a, const Number& b) { return logical(a, b, 0b110); }
  Number logical_xor(const Number& a, const Number& b) { return logical(a, b, 0b010); }
  Number logical_invert(const Number& a) { return logical(a, {}, 0b001); }

  // powers.cpp
  Number exp(const Number& a);
  Number ln(const Number& a) { return logarithm(a, false); }
  Number log10(const Number& a) { return logarithm(a, true); }
  Number power(const Number& base, const Number& exponent);
  Number power_modulo(const Number& base, const Number& exponent, const Number& modulus);

  Settings settings;
  uint32_t status = 0;

 private:
  void fit_slowly(Number& a);
  void overflow(Number& a);
  bool drop_digits(Number& a, int64_t count);
  Number fitted(bool negative, Natural&& coefficient, int64_t exponent) {
    Number result = number(negative, std::move(coefficient), exponent);
    fit(result);
    return result;
  }
  Natural marked_inexact(const Natural& truncated);
  Number propagate_nan(const Number& a, const Number& b);
  Number with_sign(const Number& a, bool negative);
  Number signed_add(const Number& a, const Number& b, bool b_negative);
  Number exact_product(const Number& a, const Number& b);
  std::optional<std::pair<Number, Number>> finite_divmod(const Number& a, const Number& b);
  Number extreme(const Number& a, const Number& b, int direction, bool by_magnitude = false);
  int total_order(const Number& a, const Number& b);
  Number neighbour(const Number& a, bool below);
  Number move_digits(const Number& a, const Number& b, bool wraps);
  Number logical(const Number& a, const Number& b, unsigned results);  // Bit n is the result for n ones.

  Number logarithm(const Number& a, bool base_ten);
  Number integer_power(const Number& base, const Number& exponent, bool negative);
  Number real_power(const Number& base, const Number& exponent, int64_t magnitude);
  Number power_of_one(const Number& base, const Number& exponent, bool is_integer, bool negative);
  Number out_of_range(bool negative, bool too_large) {
    return fitted(negative, 1, too_large ? kWildExponent : -kWildExponent);
  }
  template <class Approximate>
  Number correctly_rounded(Approximate approximate, int64_t most_guard_digits = kWildExponent);
  // These work at the present precision, of which they may spoil the last kSpoiledDigits.
  Number approximate_exp(const Number& a);
  Number approximate_ln(const Number& a);
};

}  // namespace imugi::decimal
