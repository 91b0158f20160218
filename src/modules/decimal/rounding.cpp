// Rounding, and the operations that do little else.
#include "modules/decimal/arithmetic.h"

namespace imugi::decimal {
namespace {

// For an inexact result. `half` compares what was dropped with half a unit of what is kept.
bool rounds_away(Rounding rounding, const Number& kept, int half) {
  switch (rounding) {
    case Rounding::Up: return true;
    case Rounding::Down: return false;
    case Rounding::Ceiling: return !kept.negative;
    case Rounding::Floor: return kept.negative;
    case Rounding::HalfUp: return half >= 0;
    case Rounding::HalfDown: return half > 0;
    case Rounding::HalfEven: return half > 0 || (half == 0 && kept.coefficient.is_odd());
    default: return kept.coefficient.modulo(5) == 0;
  }
}

}  // namespace

bool Calculation::drop_digits(Number& a, int64_t count) {
  a.exponent += count;
  bool inexact = !a.coefficient.is_zero();
  int half = -1;
  if (count > a.digits) {
    a.coefficient = 0;
  } else if (count <= 3 * kWordDigits) {
    bool has_more_below = false;
    int64_t left = count;
    for (; left > kWordDigits; left -= kWordDigits) {
      has_more_below |= divide_in_place(a.coefficient, word_power_of_ten(kWordDigits)) != 0;
    }
    uint64_t unit = word_power_of_ten(left), dropped = divide_in_place(a.coefficient, unit);
    inexact = dropped != 0 || has_more_below;
    half = dropped < unit / 2 ? -1 : dropped > unit / 2 || has_more_below ? 1 : 0;
  } else {
    Natural unit = power_of_ten(count);
    Division parts = division(a.coefficient, unit);
    a.coefficient = std::move(parts.quotient);
    inexact = !parts.remainder.is_zero();
    half = compare_naturals(sum(parts.remainder, parts.remainder), unit);
  }
  a.digits = std::max<int64_t>(a.digits - count, 1);
  if (inexact && rounds_away(settings.rounding, a, half)) {
    if (!a.coefficient.large && a.coefficient.word() != UINT64_MAX) {
      ++a.coefficient.limbs[0];
    } else {
      a.coefficient = sum(a.coefficient, 1);
    }
    // Only a power of ten is longer than its predecessor, and 10**n ends in n zero bits.
    if (std::countr_zero(a.coefficient.data()[0]) >= std::min<int64_t>(a.digits, 64))
      a.digits = digit_count(a.coefficient);
  }
  return inexact;
}

bool Calculation::rescale(Number& a, int64_t exponent) {
  if (exponent > a.exponent) return drop_digits(a, exponent - a.exponent);
  if (exponent < a.exponent) a = number(a.negative, scaled(a.coefficient, a.exponent - exponent), exponent);
  return false;
}

void Calculation::strip_zeros(Number& a, int64_t most) {
  for (int64_t step = 8; step > 0 && !a.coefficient.is_odd() && !failed();) {
    if (step <= most && step < a.digits) {
      Division parts = division(a.coefficient, power_of_ten(step));
      if (parts.remainder.is_zero()) {
        a.coefficient = std::move(parts.quotient);
        a.digits -= step;
        a.exponent += step;
        most -= step;
        if (!a.coefficient.is_word()) step *= 2;
        continue;
      }
    }
    step /= 2;
  }
}

void Calculation::overflow(Number& a) {
  status |= kOverflow | kInexact | kRounded;
  Number nines = {.coefficient = 9, .negative = a.negative};
  if (rounds_away(settings.rounding, nines, 1)) {
    a = Number::special(Form::Infinite, a.negative);
  } else {
    a = number(a.negative, difference(power_of_ten(settings.precision), 1), settings.top_exponent());
  }
}

void Calculation::fit_slowly(Number& a) {
  int64_t tiny = settings.tiny_exponent(), top = settings.top_exponent();
  if (a.coefficient.is_zero()) {
    int64_t exponent = std::clamp(a.exponent, tiny, settings.clamp ? top : settings.max_exponent);
    if (std::exchange(a.exponent, exponent) != exponent) status |= kClamped;
    return;
  }
  if (a.adjusted() > settings.max_exponent) return overflow(a);
  bool subnormal = a.adjusted() < settings.min_exponent;
  if (subnormal) status |= kSubnormal;
  int64_t lowest = subnormal ? tiny : a.exponent + a.digits - settings.precision;
  if (a.exponent < lowest) {
    status |= kRounded;
    if (drop_digits(a, lowest - a.exponent)) status |= subnormal ? kInexact | kUnderflow : kInexact;
    if (a.digits > settings.precision) drop_digits(a, 1);
    if (a.coefficient.is_zero()) status |= kClamped;
    if (a.exponent > top) overflow(a);
  } else if (settings.clamp && a.exponent > top) {
    status |= kClamped;
    rescale(a, top);
  }
}

// A last digit of 0 or 5 would pass for an exact result or a tie.
Natural Calculation::marked_inexact(const Natural& truncated) {
  return truncated.modulo(5) == 0 ? sum(truncated, 1) : truncated;
}

Number Calculation::propagate_nan(const Number& a, const Number& b) {
  Number result = apply(a.is_signaling() || (a.is_nan() && !b.is_signaling()) ? a : b);
  if (result.is_signaling()) status |= kInvalidOperation;
  result.form = Form::QuietNan;
  return result;
}

Number Calculation::apply(const Number& a) {
  Number result = a;
  if (a.is_finite()) fit(result);
  if (a.is_nan()) {
    result.coefficient = split(a.coefficient, settings.payload_digits()).remainder;
    result.digits = digit_count(result.coefficient);
  }
  return result;
}

Number Calculation::with_sign(const Number& a, bool negative) {
  if (a.is_nan()) return propagate_nan(a, a);
  Number result = a;
  result.negative = negative && (!a.is_zero() || settings.rounding == Rounding::Floor);
  if (a.is_finite()) fit(result);
  return result;
}

Number Calculation::normalize(const Number& a) {
  if (a.is_nan()) return propagate_nan(a, a);
  Number result = apply(a);
  if (result.is_zero()) {
    result.exponent = 0;
  } else if (result.is_finite()) {
    strip_zeros(result, (settings.clamp ? settings.top_exponent() : settings.max_exponent) - result.exponent);
  }
  return result;
}

Number Calculation::to_integral_exact(const Number& a) {
  if (a.is_nan()) return propagate_nan(a, a);
  Number result = a;
  if (a.exponent < 0 && rescale(result, 0)) status |= kInexact;
  if (a.exponent < 0 && !a.is_zero()) status |= kRounded;
  return result;
}

Number Calculation::to_integral(const Number& a) {
  Number result = to_integral_exact(a);
  status &= ~(kInexact | kRounded);
  return result;
}

Number Calculation::quantize(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  if (a.is_infinite() || b.is_infinite()) return a.form == b.form ? a : invalid();
  if (b.exponent > settings.max_exponent || b.exponent < settings.tiny_exponent()) return invalid();
  if (a.is_zero()) return fitted(a.negative, 0, b.exponent);
  if (a.adjusted() - b.exponent >= settings.precision) return invalid();
  Number result = a;
  bool inexact = rescale(result, b.exponent);
  if (result.digits > settings.precision || result.adjusted() > settings.max_exponent) return invalid();
  if (inexact) status |= kInexact;
  if (b.exponent > a.exponent) status |= kRounded;
  fit(result);
  return result;
}

Number Calculation::scaleb(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b);
  auto limit = static_cast<uint64_t>(2 * (settings.max_exponent + settings.precision));
  if (b.is_infinite() || b.exponent != 0 || compare_naturals(b.coefficient, limit) > 0) return invalid();
  if (a.is_infinite()) return a;
  auto shift = static_cast<int64_t>(b.coefficient.word());
  return fitted(a.negative, Natural(a.coefficient), a.exponent + (b.negative ? -shift : shift));
}

}  // namespace imugi::decimal
