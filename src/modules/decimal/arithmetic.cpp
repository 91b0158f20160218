#include "modules/decimal/arithmetic.h"

#include <cmath>

namespace imugi::decimal {

Number Calculation::exact_double(double value) {
  bool negative = std::signbit(value);
  if (std::isnan(value)) return Number::special(Form::QuietNan);
  if (std::isinf(value)) return Number::special(Form::Infinite, negative);
  if (value == 0) return number(negative, 0, 0);
  int exponent = 0;
  auto mantissa = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  int zeros = std::countr_zero(mantissa);
  exponent += zeros - 53;
  // 2**-n is 5**n / 10**n.
  return number(negative, product(mantissa >> zeros, Naturals::power(exponent < 0 ? 5 : 2, std::abs(exponent))),
                std::min(exponent, 0));
}

int Calculation::order(const Number& a, const Number& b) {
  auto sign_of = [](const Number& n) { return n.is_zero() ? 0 : n.negative ? -1 : 1; };
  int sign = sign_of(a);
  if (sign != sign_of(b)) return sign < sign_of(b) ? -1 : 1;
  if (a.form != b.form) return a.is_infinite() ? sign : -sign;
  if (sign == 0 || a.is_infinite()) return 0;
  if (a.adjusted() != b.adjusted()) return a.adjusted() > b.adjusted() ? sign : -sign;
  int64_t shift = a.exponent - b.exponent;
  return sign * std::clamp(compare_naturals(scaled(a.coefficient, shift), scaled(b.coefficient, -shift)), -1, 1);
}

Number Calculation::compare(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  return integer(order(a, b));
}

Number Calculation::compare_signal(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) status |= kInvalidOperation;
  return compare(a, b);
}

Number Calculation::extreme(const Number& a, const Number& b, int direction, bool by_magnitude) {
  if (a.is_quiet_nan() && !b.is_nan()) return apply(b);
  if (b.is_quiet_nan() && !a.is_nan()) return apply(a);
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  int sign = by_magnitude ? order(copy_abs(a), copy_abs(b)) : 0;
  if (sign == 0) sign = total_order(a, b);
  return apply(sign == direction ? a : b);
}

Number Calculation::signed_add(const Number& a, const Number& b, bool b_negative) {
  if (!a.is_finite() || !b.is_finite()) [[unlikely]] {
    if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
    if (a.form == b.form && a.negative != b_negative) return invalid();
    return Number::special(Form::Infinite, a.is_infinite() ? a.negative : b_negative);
  }
  bool a_is_high = a.exponent >= b.exponent;
  const Number &high = a_is_high ? a : b, &low = a_is_high ? b : a;
  bool high_negative = a_is_high ? a.negative : b_negative;
  // Below this place only the presence of a digit matters, which spares 1e999999 + 1 its million zeros.
  int64_t floor = high.exponent + std::min<int64_t>(-1, high.digits - settings.precision - 2);
  bool is_negligible = low.adjusted() < floor && !high.coefficient.is_zero();
  int64_t exponent = is_negligible ? floor : low.exponent;
  Natural trace(low.coefficient.is_zero() ? 0 : 1);
  Natural left = scaled(high.coefficient, high.exponent - exponent);
  const Natural& right = is_negligible ? trace : low.coefficient;
  if (a.negative == b_negative) return fitted(b_negative, sum(left, right), exponent);
  int sign = compare_naturals(left, right);
  if (sign == 0) return fitted(settings.rounding == Rounding::Floor, 0, exponent);
  return fitted(high_negative == (sign > 0), sign > 0 ? difference(left, right) : difference(right, left), exponent);
}

Number Calculation::exact_product(const Number& a, const Number& b) {
  bool negative = a.negative != b.negative;
  if (a.is_finite() && b.is_finite())
    return number(negative, product(a.coefficient, b.coefficient), a.exponent + b.exponent);
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  return a.is_zero() || b.is_zero() ? invalid() : Number::special(Form::Infinite, negative);
}

Number Calculation::multiply(const Number& a, const Number& b) {
  Number result = exact_product(a, b);
  if (result.is_finite()) fit(result);
  return result;
}

Number Calculation::fma(const Number& a, const Number& b, const Number& c) {
  Number result = exact_product(a, b);
  return (status & kInvalidOperation) != 0 ? std::move(result) : add(result, c);
}

Number Calculation::divide(const Number& a, const Number& b) {
  bool negative = a.negative != b.negative;
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  if (a.is_infinite()) return b.is_infinite() ? invalid() : Number::special(Form::Infinite, negative);
  if (b.is_infinite()) {
    status |= kClamped;
    return number(negative, 0, settings.tiny_exponent());
  }
  if (b.is_zero()) {
    if (a.is_zero()) return invalid(kDivisionUndefined);
    status |= kDivisionByZero;
    return Number::special(Form::Infinite, negative);
  }
  int64_t ideal = a.exponent - b.exponent;
  if (a.is_zero()) return fitted(negative, 0, ideal);
  // A quotient that ends does so within log2(b) places. Trying that first keeps it cheap at any precision.
  int64_t full_shift = b.digits - a.digits + settings.precision + 1;
  for (int64_t shift = std::min(full_shift, b.coefficient.bit_count());; shift = full_shift) {
    Division parts = shift >= 0 ? division(scaled(a.coefficient, shift), b.coefficient)
                                : division(a.coefficient, scaled(b.coefficient, -shift));
    if (parts.remainder.is_zero()) {
      Number result = number(negative, std::move(parts.quotient), ideal - shift);
      strip_zeros(result, shift);
      fit(result);
      return result;
    }
    if (shift == full_shift) return fitted(negative, marked_inexact(parts.quotient), ideal - shift);
  }
}

// Unrounded; nothing if the quotient is too long for the precision.
std::optional<std::pair<Number, Number>> Calculation::finite_divmod(const Number& a, const Number& b) {
  int64_t shift = a.exponent - b.exponent, gap = a.adjusted() - b.adjusted();
  if (!a.is_zero() && gap > settings.precision) return std::nullopt;
  Natural dividend = scaled(a.coefficient, shift);
  Division parts = a.is_zero() || gap < 0 ? Division{0, dividend} : division(dividend, scaled(b.coefficient, -shift));
  Number quotient = number(a.negative != b.negative, std::move(parts.quotient), 0);
  if (quotient.digits > settings.precision) return std::nullopt;
  return std::pair(std::move(quotient),
                   number(a.negative, std::move(parts.remainder), std::min(a.exponent, b.exponent)));
}

Number Calculation::divide_int(const Number& a, const Number& b) {
  if (a.is_finite() && b.is_infinite()) return number(a.negative != b.negative, 0, 0);
  if (!a.is_finite() || !b.is_finite() || b.is_zero()) return divide(a, b);
  auto parts = finite_divmod(a, b);
  return parts ? apply(parts->first) : invalid(kDivisionImpossible);
}

Number Calculation::remainder(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  if (a.is_infinite()) return invalid();
  if (b.is_infinite()) return apply(a);
  if (b.is_zero()) return invalid(a.is_zero() ? kDivisionUndefined : kInvalidOperation);
  auto parts = finite_divmod(a, b);
  return parts ? apply(parts->second) : invalid(kDivisionImpossible);
}

Number Calculation::remainder_near(const Number& a, const Number& b) {
  if (!a.is_finite() || !b.is_finite() || b.is_zero()) return remainder(a, b);
  auto parts = finite_divmod(a, b);
  if (!parts) return invalid(kDivisionImpossible);
  auto& [quotient, rest] = *parts;
  int half = order(number(false, product(rest.coefficient, 2), rest.exponent), copy_abs(b));
  if (half < 0 || (half == 0 && !quotient.coefficient.is_odd())) return apply(rest);
  if (digit_count(sum(quotient.coefficient, 1)) > settings.precision) return invalid(kDivisionImpossible);
  return signed_add(rest, b, !rest.negative);
}

std::pair<Number, Number> Calculation::divide_whole(const Number& a, const Number& b) {
  if (a.is_finite() && b.is_finite() && !b.is_zero()) {
    if (auto parts = finite_divmod(a, b)) return {apply(parts->first), apply(parts->second)};
  }
  return {divide_int(a, b), remainder(a, b)};
}

Number Calculation::sqrt(const Number& a) {
  if (a.is_nan()) return propagate_nan(a, a);
  if (a.negative && !a.is_zero()) return invalid();
  if (a.is_infinite()) return a;
  settings.rounding = Rounding::HalfEven;
  Natural square = scaled(a.coefficient, a.exponent & 1), root = square_root(square);
  if (compare_naturals(product(root, root), square) == 0) return fitted(a.negative, std::move(root), a.exponent >> 1);
  int64_t shift = std::max<int64_t>(0, settings.precision + 1 - digit_count(root));
  return fitted(false, marked_inexact(square_root(scaled(square, 2 * shift))), (a.exponent >> 1) - shift);
}

}  // namespace imugi::decimal
