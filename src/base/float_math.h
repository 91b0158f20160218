// Python's float and complex arithmetic, where it differs from C++'s. Shared by the constant folder and the runtime.
#pragma once

#include <cmath>
#include <cstdint>

namespace imugi {

enum class MathError : uint8_t {
  None,
  ZeroDivision,
  Overflow,
  NeedsComplex,  // A negative float to a fractional power: use complex_power.
};

template <class Number>
struct MathResult {
  Number value{};
  MathError error = MathError::None;
};

// The divisor of these two must not be zero. The remainder takes the divisor's sign.
inline double float_modulo(double a, double b) {
  double remainder = std::fmod(a, b);
  if (remainder == 0) return std::copysign(0.0, b);
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}
double float_floor_divide(double a, double b);

MathResult<double> float_power(double base, double exponent);

// Unlike std::complex, this never repairs infinities that became NaN.
struct ComplexValue {
  double real = 0;
  double imag = 0;

  bool operator==(const ComplexValue&) const = default;
  ComplexValue operator-() const { return {-real, -imag}; }
  ComplexValue operator+(ComplexValue other) const { return {real + other.real, imag + other.imag}; }
  ComplexValue operator-(ComplexValue other) const { return {real - other.real, imag - other.imag}; }
  ComplexValue operator*(ComplexValue other) const {
    return {real * other.real - imag * other.imag, real * other.imag + imag * other.real};
  }
};

MathResult<ComplexValue> complex_divide(ComplexValue a, ComplexValue b);
MathResult<ComplexValue> complex_power(ComplexValue base, ComplexValue exponent);
MathResult<double> complex_abs(ComplexValue value);

}  // namespace imugi
