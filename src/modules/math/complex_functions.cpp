// Finite arguments follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987). Infinities and NaNs go to
// the C library, which has the special values of the C standard's Annex G.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <complex>
#include <numbers>

#include "modules/math/special_functions.h"

namespace imugi::special {
namespace {

using std::numbers::ln2;

constexpr double kLarge = DBL_MAX / 4;
constexpr double kLogLarge = 708.3964185322641;

bool is_special(ComplexValue z) { return !std::isfinite(z.real) || !std::isfinite(z.imag); }
bool is_large(ComplexValue z) { return std::fabs(z.real) > kLarge || std::fabs(z.imag) > kLarge; }
std::complex<double> to_standard(ComplexValue z) { return {z.real, z.imag}; }
ComplexValue from_standard(std::complex<double> z) { return {z.real(), z.imag()}; }

double log_of_half_length(ComplexValue z) { return std::log(std::hypot(z.real / 2, z.imag / 2)); }

// Computes {cos(y) * f(x), sin(y) * g(x)}. For large x, a factor e comes last, when the product is small enough.
ComplexValue exponential_form(ComplexValue z, double (*f)(double), double (*g)(double), bool large) {
  double x = large ? z.real - std::copysign(1, z.real) : z.real, factor = large ? std::numbers::e : 1;
  return {std::cos(z.imag) * f(x) * factor, std::sin(z.imag) * g(x) * factor};
}

}  // namespace

ComplexValue sqrt(ComplexValue z) {
  if (is_special(z)) return from_standard(std::sqrt(to_standard(z)));
  if (z == ComplexValue{}) return {0, z.imag};
  double x = std::fabs(z.real), y = std::fabs(z.imag), larger = 0;
  if (x < DBL_MIN && y < DBL_MIN) {
    larger = 0x1p-27 * std::sqrt(0x1p53 * x + std::hypot(0x1p53 * x, 0x1p53 * y));
  } else {
    larger = 2 * std::sqrt(x / 8 + std::hypot(x / 8, y / 8));
  }
  double smaller = y / (2 * larger);
  if (z.real >= 0) return {larger, std::copysign(smaller, z.imag)};
  return {smaller, std::copysign(larger, z.imag)};
}

ComplexValue exp(ComplexValue z) {
  if (z.real == -HUGE_VAL && !std::isfinite(z.imag)) return {};
  if (is_special(z)) return from_standard(std::exp(to_standard(z)));
  return exponential_form(z, std::exp, std::exp, z.real > kLogLarge);
}

ComplexValue log(ComplexValue z) {
  if (is_special(z)) return from_standard(std::log(to_standard(z)));
  double small = std::min(std::fabs(z.real), std::fabs(z.imag)), big = std::max(std::fabs(z.real), std::fabs(z.imag));
  double angle = std::atan2(z.imag, z.real);
  if (is_large(z)) return {log_of_half_length(z) + ln2, angle};
  if (big < DBL_MIN) return {std::log(std::hypot(0x1p53 * big, 0x1p53 * small)) - 53 * ln2, angle};
  double length = std::hypot(big, small);
  if (length >= 0.71 && length <= 1.73) return {std::log1p((big - 1) * (big + 1) + small * small) / 2, angle};
  return {std::log(length), angle};
}

ComplexValue log10(ComplexValue z) {
  ComplexValue natural = log(z);
  return {natural.real / std::numbers::ln10, natural.imag / std::numbers::ln10};
}

ComplexValue acos(ComplexValue z) {
  if (std::isinf(z.real) && std::isnan(z.imag)) return {NAN, HUGE_VAL};
  if (is_special(z)) return from_standard(std::acos(to_standard(z)));
  if (is_large(z))
    return {std::atan2(std::fabs(z.imag), z.real), std::copysign(log_of_half_length(z) + 2 * ln2, -z.imag)};
  ComplexValue below = sqrt({1 - z.real, -z.imag}), above = sqrt({1 + z.real, z.imag});
  return {2 * std::atan2(below.real, above.real), std::asinh(above.real * below.imag - above.imag * below.real)};
}

ComplexValue acosh(ComplexValue z) {
  if (z.real == 0 && std::isnan(z.imag)) return {NAN, NAN};
  if (is_special(z)) return from_standard(std::acosh(to_standard(z)));
  if (is_large(z)) return {log_of_half_length(z) + 2 * ln2, std::atan2(z.imag, z.real)};
  ComplexValue below = sqrt({z.real - 1, z.imag}), above = sqrt({z.real + 1, z.imag});
  return {std::asinh(below.real * above.real + below.imag * above.imag), 2 * std::atan2(below.imag, above.real)};
}

ComplexValue asinh(ComplexValue z) {
  if (std::isnan(z.real)) z.real = NAN;  // The sign of a NaN must not reach the result.
  if (is_special(z)) return from_standard(std::asinh(to_standard(z)));
  if (is_large(z))
    return {std::copysign(log_of_half_length(z) + 2 * ln2, z.real), std::atan2(z.imag, std::fabs(z.real))};
  ComplexValue above = sqrt({1 + z.imag, -z.real}), below = sqrt({1 - z.imag, z.real});
  return {std::asinh(above.real * below.imag - below.real * above.imag),
          std::atan2(z.imag, above.real * below.real - above.imag * below.imag)};
}

ComplexValue atanh(ComplexValue z) {
  if (std::isnan(z.real)) z.real = NAN;
  if (is_special(z)) return from_standard(std::atanh(to_standard(z)));
  if (z.real < 0) return -atanh(-z);
  double x = z.real, y = std::fabs(z.imag);
  if (std::max(x, y) > std::sqrt(kLarge)) {
    double half_length = std::hypot(x / 2, y / 2);
    return {x / 4 / half_length / half_length, std::copysign(std::numbers::pi / 2, z.imag)};
  }
  if (x == 1 && y == 0) return {HUGE_VAL, z.imag};
  if (x == 1 && y < std::sqrt(DBL_MIN)) {
    return {-std::log(std::sqrt(y) / std::sqrt(std::hypot(y, 2))), std::copysign(std::atan2(2, -y) / 2, z.imag)};
  }
  return {std::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, -std::atan2(-2 * z.imag, (1 - x) * (1 + x) - y * y) / 2};
}

ComplexValue cosh(ComplexValue z) {
  if (is_special(z)) {
    ComplexValue result = from_standard(std::cosh(to_standard(z)));
    return {result.real, std::isnan(result.real) ? std::fabs(result.imag) : result.imag};
  }
  return exponential_form(z, std::cosh, std::sinh, std::fabs(z.real) > kLogLarge);
}

ComplexValue sinh(ComplexValue z) {
  if (is_special(z)) {
    ComplexValue result = from_standard(std::sinh(to_standard(z)));
    return {std::isnan(result.imag) ? std::fabs(result.real) : result.real, result.imag};
  }
  return exponential_form(z, std::sinh, std::cosh, std::fabs(z.real) > kLogLarge);
}

ComplexValue tanh(ComplexValue z) {
  if (!std::isfinite(z.imag))
    return std::isinf(z.real) ? ComplexValue{std::copysign(1, z.real), 0} : ComplexValue{NAN, NAN};
  if (is_special(z)) return from_standard(std::tanh(to_standard(z)));
  if (std::fabs(z.real) > kLogLarge) {
    return {std::copysign(1, z.real), 4 * std::sin(z.imag) * std::cos(z.imag) * std::exp(-2 * std::fabs(z.real))};
  }
  double x = std::tanh(z.real), y = std::tan(z.imag), secant = 1 / std::cosh(z.real), scale = 1 + (x * y) * (x * y);
  return {x * (1 + y * y) / scale, y / scale * secant * secant};
}

}  // namespace imugi::special
