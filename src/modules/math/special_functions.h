// Real and complex functions for which the C library's last digits would differ from Python's.
//
// They report trouble as IEEE 754 does, with an infinity or a NaN.
#pragma once

#include <numbers>
#include <span>

#include "base/float_math.h"

namespace imugi::special {

struct NamedConstant {
  const char* name;
  double value;
};
inline constexpr NamedConstant kConstants[] = {
    {"pi", std::numbers::pi}, {"e", std::numbers::e}, {"tau", 2 * std::numbers::pi}, {"inf", HUGE_VAL}, {"nan", NAN}};

double gamma(double x);
double log_gamma(double x);
// The Euclidean length of a vector, which this overwrites.
double norm(std::span<double> coordinates);

ComplexValue sqrt(ComplexValue z);
ComplexValue exp(ComplexValue z);
ComplexValue log(ComplexValue z);
ComplexValue log10(ComplexValue z);
ComplexValue acos(ComplexValue z);
ComplexValue acosh(ComplexValue z);
ComplexValue asinh(ComplexValue z);
ComplexValue atanh(ComplexValue z);
ComplexValue cosh(ComplexValue z);
ComplexValue sinh(ComplexValue z);
ComplexValue tanh(ComplexValue z);

// Each circular function is its hyperbolic twin, turned by a right angle.
template <ComplexValue (*kHyperbolic)(ComplexValue)>
ComplexValue circular(ComplexValue z) {
  ComplexValue result = kHyperbolic({-z.imag, z.real});
  return {result.imag, -result.real};
}
inline ComplexValue cos(ComplexValue z) { return cosh({-z.imag, z.real}); }

}  // namespace imugi::special
