// The operations that see a number's representation: its digits, its exponent and its neighbours.
#include "modules/decimal/text.h"

namespace imugi::decimal {

Number Calculation::copy_sign(const Number& a, const Number& b) {
  Number result = a;
  result.negative = b.negative;
  return result;
}

int Calculation::total_order(const Number& a, const Number& b) {
  int sign = a.negative ? -1 : 1;
  if (a.negative != b.negative) return sign;
  if (a.is_nan() || b.is_nan()) {
    auto rank = [](const Number& n) { return n.is_quiet_nan() ? 2 : n.is_signaling() ? 1 : 0; };
    int gap = rank(a) != rank(b) ? rank(a) - rank(b) : compare_naturals(a.coefficient, b.coefficient);
    return sign * std::clamp(gap, -1, 1);
  }
  if (int by_value = order(a, b); by_value != 0) return by_value;
  return a.exponent == b.exponent ? 0 : a.exponent > b.exponent ? sign : -sign;
}

Number Calculation::compare_total(const Number& a, const Number& b) { return integer(total_order(a, b)); }

Number Calculation::logb(const Number& a) {
  if (a.is_nan()) return propagate_nan(a, a);
  if (a.is_zero()) status |= kDivisionByZero;
  if (a.is_zero() || a.is_infinite()) return Number::special(Form::Infinite, a.is_zero());
  return apply(integer(a.adjusted()));
}

Number Calculation::neighbour(const Number& a, bool below) {
  if (a.is_nan()) return propagate_nan(a, a);
  if (a.is_infinite() && a.negative == below) return a;
  settings.rounding = below ? Rounding::Floor : Rounding::Ceiling;
  Number result = a.is_infinite() ? out_of_range(a.negative, true) : apply(a);
  if ((status & kInexact) == 0) result = add(a, number(below, 1, settings.tiny_exponent() - 1));
  status = 0;
  return result;
}

Number Calculation::next_toward(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  int sign = order(a, b);
  if (sign == 0) return copy_sign(a, b);
  Number result = neighbour(a, sign > 0);
  if (result.is_infinite()) {
    status |= kOverflow | kInexact | kRounded;
  } else if (result.adjusted() < settings.min_exponent) {
    status |= kUnderflow | kSubnormal | kInexact | kRounded;
    if (result.is_zero()) status |= kClamped;
  }
  return result;
}

Number Calculation::move_digits(const Number& a, const Number& b, bool wraps) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  if (b.is_infinite() || b.exponent != 0 || compare_naturals(b.coefficient, settings.precision) > 0) return invalid();
  if (a.is_infinite()) return a;
  auto count = static_cast<int64_t>(b.coefficient.word());
  int64_t left = b.negative ? settings.precision - count : count;
  Division parts = split(split(a.coefficient, settings.precision).remainder, settings.precision - left);
  Natural raised = wraps || !b.negative ? scaled(parts.remainder, left) : 0;
  return number(a.negative, wraps || b.negative ? sum(raised, parts.quotient) : std::move(raised), a.exponent);
}

Number Calculation::logical(const Number& a, const Number& b, unsigned results) {
  auto combine = [&]() -> Result<Number> {
    int64_t longest = std::max({a.digits, b.digits, (results & 1) != 0 ? settings.precision : 0});
    DigitBuffer buffers[3];
    std::string_view left = TRY(buffers[0].digits_of(t, a, longest - a.digits));
    std::string_view right = TRY(buffers[1].digits_of(t, b, longest - b.digits));
    char* out = TRY(buffers[2].take(t, longest));
    for (int64_t i = 0; i < longest; ++i) {
      if (left[i] > '1' || right[i] > '1') return invalid();
      out[i] = static_cast<char>('0' + (results >> (left[i] - '0' + right[i] - '0') & 1));
    }
    return number(false, read_digits({out + std::max<int64_t>(longest - settings.precision, 0), out + longest}), 0);
  };
  for (const Number* operand : {&a, &b}) {
    if (!operand->is_finite() || operand->negative || operand->exponent != 0) return invalid();
  }
  Result<Number> result = combine();
  if (!result.failed()) return result.take();
  fail();
  return {};
}

}  // namespace imugi::decimal
