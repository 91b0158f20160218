#include "base/float_math.h"

namespace imugi {
namespace {

// Up to here a whole exponent is applied by squaring, which is exact more often than the polar form.
constexpr double kLargestSquaringExponent = 100;

MathResult<ComplexValue> power_by_squaring(ComplexValue base, int exponent) {
  ComplexValue result{1, 0};
  for (int bits = std::abs(exponent); bits != 0; bits >>= 1, base = base * base) {
    if (bits & 1) result = result * base;
  }
  return exponent > 0 ? MathResult<ComplexValue>{result} : complex_divide({1, 0}, result);
}

MathResult<ComplexValue> polar_power(ComplexValue base, ComplexValue exponent) {
  if (base == ComplexValue{}) {
    return {{}, exponent.imag != 0 || exponent.real < 0 ? MathError::ZeroDivision : MathError::None};
  }
  double radius = std::hypot(base.real, base.imag), angle = std::atan2(base.imag, base.real);
  double length = std::pow(radius, exponent.real), phase = angle * exponent.real;
  if (exponent.imag != 0) {
    length /= std::exp(angle * exponent.imag);
    phase += exponent.imag * std::log(radius);
  }
  // An infinite phase is a domain error, which Python reports as it does a power of zero.
  return {{length * std::cos(phase), length * std::sin(phase)},
          std::isinf(phase) ? MathError::ZeroDivision : MathError::None};
}

}  // namespace

double float_floor_divide(double a, double b) {
  double remainder = std::fmod(a, b), quotient = (a - remainder) / b;
  if (remainder != 0 && (remainder < 0) != (b < 0)) quotient -= 1;
  if (quotient == 0) return std::copysign(0.0, a / b);
  // The division above may have missed the integer that it should give exactly.
  double floored = std::floor(quotient);
  return quotient - floored > 0.5 ? floored + 1 : floored;
}

MathResult<double> float_power(double base, double exponent) {
  double result = std::pow(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) return {result};
  return {result, base == 0            ? MathError::ZeroDivision
                  : std::isnan(result) ? MathError::NeedsComplex
                                       : MathError::Overflow};
}

// Smith's method: scaling by the divisor's larger part avoids overflow on the way.
MathResult<ComplexValue> complex_divide(ComplexValue a, ComplexValue b) {
  if (b == ComplexValue{}) return {{}, MathError::ZeroDivision};
  if (std::isnan(b.real) || std::isnan(b.imag)) return {{NAN, NAN}};
  if (std::fabs(b.real) >= std::fabs(b.imag)) {
    double ratio = b.imag / b.real, scale = b.real + b.imag * ratio;
    return {{(a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale}};
  }
  double ratio = b.real / b.imag, scale = b.real * ratio + b.imag;
  return {{(a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale}};
}

MathResult<ComplexValue> complex_power(ComplexValue base, ComplexValue exponent) {
  bool small_whole = exponent.imag == 0 && exponent.real == std::floor(exponent.real) &&
                     std::fabs(exponent.real) <= kLargestSquaringExponent;
  auto result = small_whole ? power_by_squaring(base, static_cast<int>(exponent.real)) : polar_power(base, exponent);
  if (result.error == MathError::None && (std::isinf(result.value.real) || std::isinf(result.value.imag))) {
    result.error = MathError::Overflow;
  }
  return result;
}

MathResult<double> complex_abs(ComplexValue value) {
  double length = std::hypot(value.real, value.imag);
  bool overflow = std::isinf(length) && std::isfinite(value.real) && std::isfinite(value.imag);
  return {length, overflow ? MathError::Overflow : MathError::None};
}

}  // namespace imugi
