// Exponentials, logarithms and powers.
//
// An irrational result is approximated with guard digits, and again with more until both ends of its error round alike.
#include <cmath>

#include "modules/decimal/arithmetic.h"

namespace imugi::decimal {
namespace {

constexpr int64_t kSpoiledDigits = 2;
// Past this, a result is out of every context's range, while its square's exponent is still a machine integer.
constexpr int64_t kBeyondRange = 2 * kMaxExponent + 2;
constexpr int64_t kBeyondRangeDigits = 19;

// For its lifetime, a calculation rounds to nearest at this precision, with no limit on exponents and no conditions.
class WorkingPrecision {
 public:
  WorkingPrecision(Calculation& calculation, int64_t digits)
      : calculation_(calculation), settings_(calculation.settings), status_(std::exchange(calculation.status, 0)) {
    calculation.settings = {digits, -2 * kWildExponent, 2 * kWildExponent};
  }
  WorkingPrecision(const WorkingPrecision&) = delete;
  ~WorkingPrecision() {
    calculation_.settings = settings_;
    calculation_.status = status_;
  }

 private:
  Calculation& calculation_;
  Settings settings_;
  uint32_t status_;
};

Number one() { return {.coefficient = 1}; }

double rough_log10(const Number& a) { return a.coefficient.log10() + static_cast<double>(a.exponent); }

// The same value with no digits after the point, if it has one.
std::optional<Number> as_integer(Calculation& calculation, const Number& a) {
  Number whole = a;
  if (!a.is_finite() || (a.exponent < 0 && calculation.rescale(whole, 0))) return std::nullopt;
  return whole;
}

bool is_odd(const Number& whole) { return whole.exponent == 0 && whole.coefficient.is_odd(); }

}  // namespace

// Sums the series for a / 2**n, which converges quickly, and squares that n times.
Number Calculation::approximate_exp(const Number& a) {
  if (!can_hold(static_cast<double>(settings.precision))) return one();
  double wanted = rough_log10(a) * std::log2(10.0) + std::sqrt(static_cast<double>(settings.precision)) + 1;
  auto halvings = static_cast<int64_t>(std::max(wanted, 0.0));
  WorkingPrecision working(*this, settings.precision + halvings / 3 + digit_count(settings.precision));
  Number small = divide(a, number(false, halvings < 64 ? uint64_t{1} << halvings : Naturals::power(2, halvings), 0));
  Number term = small, total = add(one(), small);
  for (int64_t n = 2; term.adjusted() > -settings.precision && !failed(); ++n) {
    // A term needs only the digits that reach the total.
    int64_t full = std::exchange(settings.precision, settings.precision + term.adjusted() + 1);
    term = divide(multiply(term, small), integer(n));
    settings.precision = full;
    total = add(total, term);
  }
  for (; halvings > 0 && !failed(); --halvings) total = multiply(total, total);
  return total;
}

// A double gives a guess g. The rest is ln(z) for z = a / e**g, which is 2 * atanh((z - 1) / (z + 1)).
Number Calculation::approximate_ln(const Number& a) {
  if (!can_hold(static_cast<double>(settings.precision))) return one();
  WorkingPrecision working(*this, settings.precision + 2 + digit_count(settings.precision));
  if (std::abs(a.adjusted()) > 300) {
    Number mantissa = a;
    mantissa.exponent -= a.adjusted();
    return add(approximate_ln(mantissa), multiply(integer(a.adjusted()), approximate_ln(integer(10))));
  }
  double rough = rough_log10(a) * std::log(10.0);
  Number guess = integer(std::abs(rough) < 1e-2 ? 0 : std::llround(rough * 1e15));
  if (!guess.is_zero()) guess.exponent = -15;
  Number base = guess.is_zero() ? one() : approximate_exp(guess);
  Number odd_power = divide(subtract(a, base), add(a, base));
  Number square = multiply(odd_power, odd_power), total = odd_power;
  int64_t negligible = (guess.is_zero() ? total.adjusted() : -2) - settings.precision;
  for (int64_t n = 3; !square.is_zero() && odd_power.adjusted() + square.adjusted() + 2 > negligible && !failed();
       n += 2) {
    odd_power = multiply(odd_power, square);
    total = add(total, divide(odd_power, integer(n)));
  }
  return add(guess, add(total, total));
}

// A result that is still undecided at `most_guard_digits` is taken to be the short number that it lies beside.
template <class Approximate>
Number Calculation::correctly_rounded(Approximate approximate, int64_t most_guard_digits) {
  for (int64_t guard = 4;; guard *= 3) {
    int64_t digits = settings.precision + guard;
    Number middle, low, high;
    {
      WorkingPrecision working(*this, digits + kSpoiledDigits);
      middle = approximate();
      if (failed()) return middle;
      rescale(middle, middle.adjusted() + 1 - digits);
      low = number(middle.negative, difference(middle.coefficient, 2), middle.exponent);
      high = number(middle.negative, sum(middle.coefficient, 2), middle.exponent);
    }
    if (guard < most_guard_digits) {
      uint32_t before = status;
      bool is_decided = total_order(apply(low), apply(high)) == 0;
      status = before;
      if (!is_decided) continue;
    }
    fit(middle);
    status |= (status & kSubnormal) != 0 ? kInexact | kRounded | kUnderflow : kInexact | kRounded;
    return middle;
  }
}

Number Calculation::exp(const Number& a) {
  if (a.is_nan()) return propagate_nan(a, a);
  if (a.is_infinite()) return a.negative ? Number() : a;
  if (a.is_zero()) return one();
  settings.rounding = Rounding::HalfEven;
  if (rough_log10(a) > std::log10(2.31 * kBeyondRange)) return out_of_range(false, !a.negative);
  return correctly_rounded([&] { return approximate_exp(a); });
}

Number Calculation::logarithm(const Number& a, bool base_ten) {
  if (a.is_nan()) return propagate_nan(a, a);
  if (a.is_zero()) return Number::special(Form::Infinite, true);
  if (a.negative) return invalid();
  if (a.is_infinite()) return a;
  settings.rounding = Rounding::HalfEven;
  if ((base_ten || a.adjusted() == 0) && order(a, number(false, 1, a.adjusted())) == 0) {
    return base_ten ? apply(integer(a.adjusted())) : Number();
  }
  return correctly_rounded(
      [&] { return base_ten ? divide(approximate_ln(a), approximate_ln(integer(10))) : approximate_ln(a); });
}

// One, with as many zeros after the point as repeated multiplication would leave.
Number Calculation::power_of_one(const Number& base, const Number& exponent, bool is_integer, bool negative) {
  int64_t zeros = settings.precision - 1;
  if (!is_integer) {
    status |= kInexact | kRounded;
  } else if (exponent.negative || base.exponent == 0) {
    zeros = 0;
  } else if (Number exact = exact_product(exponent, integer(-base.exponent)); order(exact, integer(zeros)) > 0) {
    status |= kRounded;
  } else {
    rescale(exact, 0);
    zeros = static_cast<int64_t>(exact.coefficient.word());
  }
  return number(negative, power_of_ten(zeros), -zeros);
}

// These guard digits and the order of the steps are CPython's, whose last digit can depend on them.
Number Calculation::integer_power(const Number& base, const Number& exponent, bool negative) {
  Natural count = scaled(exponent.coefficient, exponent.exponent);
  Number result;
  uint32_t rounding = 0;
  {
    WorkingPrecision working(*this, settings.precision + exponent.adjusted() + (exponent.negative ? 4 : 3));
    Number factor = exponent.negative ? divide(one(), base) : base;
    double exact_digits = std::pow(10.0, std::min(count.log10(), 100.0)) * factor.coefficient.log10();
    if (!can_hold(std::min(exact_digits, static_cast<double>(settings.precision)))) return one();
    result = Number(factor);
    for (int64_t bit = count.bit_count() - 2; bit >= 0 && std::abs(result.adjusted()) < kBeyondRange; --bit) {
      result = multiply(result, result);
      if (count.bit(bit)) result = multiply(result, factor);
    }
    rounding = status;
  }
  result.negative = negative;
  fit(result);
  status |= rounding;
  if ((status & kSubnormal) != 0 && (status & kInexact) != 0) status |= kUnderflow;
  return result;
}

// `magnitude` is at least the number of digits before the point in exponent * ln(base).
Number Calculation::real_power(const Number& base, const Number& exponent, int64_t magnitude) {
  if (magnitude < -settings.precision - 2) {
    bool is_below_one = (base.adjusted() < 0) != exponent.negative;
    return add(one(), number(is_below_one, 1, magnitude));
  }
  auto approximate = [&] {
    Number product;
    {
      WorkingPrecision working(*this, settings.precision + std::max<int64_t>(magnitude, 0) + kSpoiledDigits);
      product = multiply(exponent, approximate_ln(base));
    }
    if (failed() || rough_log10(product) <= std::log10(2.31 * kBeyondRange))
      return failed() ? one() : approximate_exp(product);
    return number(false, 5, product.negative ? -kWildExponent : kWildExponent);
  };
  return correctly_rounded(approximate, std::max(settings.precision, base.digits) + 20);
}

Number Calculation::power(const Number& base, const Number& exponent) {
  if (base.is_nan() || exponent.is_nan()) return propagate_nan(base, exponent);
  if (exponent.is_zero()) return base.is_zero() ? invalid() : one();
  std::optional<Number> whole = as_integer(*this, exponent);
  bool negative = base.negative && whole && is_odd(*whole);
  if (base.negative && !whole && !base.is_zero()) return invalid();

  Number size = copy_abs(base);
  int against_one = order(size, one());
  if (against_one == 0) return power_of_one(base, exponent, whole.has_value(), negative);
  bool grows = (against_one > 0) != exponent.negative;
  if (base.is_zero() || base.is_infinite() || exponent.is_infinite()) {
    return Number::special(grows ? Form::Infinite : Form::Finite, negative);
  }
  if (whole && whole->adjusted() < kBeyondRangeDigits) return integer_power(base, *whole, negative);

  // Both |ln(size)| and |log10(size)| lie between 10**(scale - 1) and 10**(scale + 2).
  int64_t scale = digit_count(std::abs(base.adjusted())) - 1;
  if (base.adjusted() == 0 || base.adjusted() == -1) {
    WorkingPrecision working(*this, base.digits + 1);
    scale = subtract(size, one()).adjusted();
  }
  if (scale - 1 + exponent.adjusted() >= kBeyondRangeDigits) return out_of_range(negative, grows);
  return whole ? integer_power(base, *whole, negative) : real_power(base, exponent, scale + exponent.adjusted() + 3);
}

Number Calculation::power_modulo(const Number& base, const Number& exponent, const Number& modulus) {
  if (base.is_nan() || exponent.is_nan() || modulus.is_nan()) {
    bool is_base = base.is_signaling() || (base.is_nan() && !exponent.is_signaling());
    return propagate_nan(is_base ? base : exponent, modulus);
  }
  std::optional<Number> a = as_integer(*this, base), b = as_integer(*this, exponent), c = as_integer(*this, modulus);
  if (!a || !b || !c || c->is_zero() || c->adjusted() >= settings.precision ||
      (b->is_zero() ? a->is_zero() : b->negative)) {
    return invalid();
  }
  Natural divisor = scaled(c->coefficient, c->exponent);
  Natural reduced = product(a->coefficient, modular_power(10, a->exponent, divisor));
  return number(a->negative && is_odd(*b), modular_power(reduced, scaled(b->coefficient, b->exponent), divisor), 0);
}

}  // namespace imugi::decimal
