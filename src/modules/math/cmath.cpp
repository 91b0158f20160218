// cmath: functions of complex numbers.

#include "bind/bind.h"
#include "modules/math/special_functions.h"
#include "types/float/float.h"

namespace imugi {
namespace {

struct ComplexArgument : ComplexValue {
  static Result<ComplexArgument> convert(Thread& t, Object& argument, Where) {
    return ComplexArgument{TRY(to_complex(t, argument))};
  }
};

bool has_nan(ComplexValue z) { return std::isnan(z.real) || std::isnan(z.imag); }
bool has_infinity(ComplexValue z) { return std::isinf(z.real) || std::isinf(z.imag); }

// An infinite result from a finite argument is an overflow if `kGrows`, and otherwise a pole.
template <ComplexValue (*kFunction)(ComplexValue), bool kGrows = false>
Result<Ref<Complex>> checked_complex(Thread& t, ComplexArgument z) {
  ComplexValue result = kFunction(z);
  bool blew_up = has_infinity(result) && !has_infinity(z) && !has_nan(z);
  if (blew_up && kGrows) return t.raise(exc::OverflowError, "math range error");
  if (blew_up || (has_nan(result) && !has_nan(z))) return t.raise(exc::ValueError, "math domain error");
  return Complex::make(t, result.real, result.imag);
}

Result<Ref<Complex>> cmath_log(Thread& t, ComplexArgument z, Object* base_object) {
  if (base_object == nullptr) return checked_complex<special::log>(t, z);
  ComplexValue base = TRY(to_complex(t, *base_object));
  auto [value, error] = complex_divide(special::log(z), special::log(base));
  if (error != MathError::None || base == ComplexValue{}) return t.raise(exc::ValueError, "math domain error");
  return Complex::make(t, value.real, value.imag);
}

double cmath_phase(Thread&, ComplexArgument z) { return std::atan2(z.imag, z.real); }

Result<Ref<Tuple>> cmath_polar(Thread& t, ComplexArgument z) {
  auto [length, error] = complex_abs(z);
  if (error != MathError::None) return t.raise(exc::OverflowError, "math range error");
  return tuple_of(t, length, cmath_phase(t, z));
}

Result<Ref<Complex>> cmath_rectangular(Thread& t, double length, double angle) {
  if (std::isinf(angle) && length != 0 && !std::isnan(length)) return t.raise(exc::ValueError, "math domain error");
  if (!std::isfinite(angle) && (length == 0 || std::isinf(length)))
    return Complex::make(t, std::fabs(length), length == 0 ? 0 : NAN);
  if (angle == 0) return Complex::make(t, length, std::isnan(length) ? 0 : std::copysign(1, length) * angle);
  return Complex::make(t, length * std::cos(angle), length * std::sin(angle));
}

bool cmath_is_finite(Thread&, ComplexArgument z) { return !has_nan(z) && !has_infinity(z); }
bool cmath_is_infinite(Thread&, ComplexArgument z) { return has_infinity(z); }
bool cmath_is_nan(Thread&, ComplexArgument z) { return has_nan(z); }

Result<bool> cmath_is_close(Thread& t, ComplexArgument a, ComplexArgument b, double relative, double absolute) {
  if (relative < 0 || absolute < 0) return t.raise(exc::ValueError, "tolerances must be non-negative");
  if (a == b || has_infinity(a) || has_infinity(b)) return a == b;
  double distance = complex_abs(a - b).value;
  return distance <= relative * complex_abs(a).value || distance <= relative * complex_abs(b).value ||
         distance <= absolute;
}

constexpr Method kCmathFunctions[] = {
    function<checked_complex<special::acos>>("acos($module, z, /)"),
    function<checked_complex<special::acosh>>("acosh($module, z, /)"),
    function<checked_complex<special::circular<special::asinh>>>("asin($module, z, /)"),
    function<checked_complex<special::asinh>>("asinh($module, z, /)"),
    function<checked_complex<special::circular<special::atanh>>>("atan($module, z, /)"),
    function<checked_complex<special::atanh>>("atanh($module, z, /)"),
    function<checked_complex<special::cos, true>>("cos($module, z, /)"),
    function<checked_complex<special::cosh, true>>("cosh($module, z, /)"),
    function<checked_complex<special::exp, true>>("exp($module, z, /)"),
    function<checked_complex<special::log10>>("log10($module, z, /)"),
    function<checked_complex<special::circular<special::sinh>, true>>("sin($module, z, /)"),
    function<checked_complex<special::sinh, true>>("sinh($module, z, /)"),
    function<checked_complex<special::sqrt>>("sqrt($module, z, /)"),
    function<checked_complex<special::circular<special::tanh>>>("tan($module, z, /)"),
    function<checked_complex<special::tanh>>("tanh($module, z, /)"),
    function<cmath_log>("log($module, z, base=?, /)"),
    function<cmath_phase>("phase($module, z, /)"),
    function<cmath_polar>("polar($module, z, /)"),
    function<cmath_rectangular>("rect($module, r, phi, /)"),
    function<cmath_is_finite>("isfinite($module, z, /)"),
    function<cmath_is_infinite>("isinf($module, z, /)"),
    function<cmath_is_nan>("isnan($module, z, /)"),
    function<cmath_is_close>("isclose($module, /, a, b, *, rel_tol=1e-09, abs_tol=0.0)"),
};

Result<void> set_up_cmath(Thread& t, Module& module) {
  for (const auto& [name, value] : special::kConstants) TRY(module.add(t, name, value));
  TRY(module.add(t, "infj", Complex::make(t, 0, HUGE_VAL)));
  return module.add(t, "nanj", Complex::make(t, 0, NAN));
}

}  // namespace

extern constinit const ModuleSpec kCmathModule = {"cmath", kCmathFunctions, set_up_cmath};

}  // namespace imugi
