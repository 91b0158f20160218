// math: the C library's functions, with exceptions where they would make a NaN or an infinity.

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>

#include "bind/bind.h"
#include "modules/math/integers.h"
#include "modules/math/special_functions.h"
#include "object/vector.h"
#include "types/int/arithmetic.h"

namespace imugi {
namespace {

using RealFunction = double(double);

Failure raise_math_domain(Thread& t) { return t.raise(exc::ValueError, "math domain error"); }
Failure raise_math_range(Thread& t) { return t.raise(exc::OverflowError, "math range error"); }

// An infinite result from a finite argument is an overflow if `kGrows`, and otherwise a pole.
template <RealFunction& kFunction, bool kGrows = false>
Result<double> checked(Thread& t, double x) {
  double result = kFunction(x);
  if (std::isfinite(result)) return result;
  if (std::isnan(result) && !std::isnan(x)) return raise_math_domain(t);
  if (std::isinf(result) && std::isfinite(x)) return kGrows ? raise_math_range(t) : raise_math_domain(t);
  return result;
}

template <double (&kFunction)(double, double)>
Result<double> checked_binary(Thread& t, double x, double y) {
  double result = kFunction(x, y);
  if (std::isnan(result) && !std::isnan(x) && !std::isnan(y)) return raise_math_domain(t);
  return result;
}

Result<double> math_power(Thread& t, double x, double y) {
  auto [value, error] = float_power(x, y);
  if (error == MathError::None) return value;
  return error == MathError::Overflow ? raise_math_range(t) : raise_math_domain(t);
}

template <RealFunction& kLog>
Result<double> logarithm(Thread& t, Object& argument) {
  if (!is<Int>(argument)) return checked<kLog>(t, TRY(to_double(t, argument)));
  Int& number = argument.as<Int>();
  if (number.size <= 0) return raise_math_domain(t);
  if (auto value = digits::to_double(digits_of(number))) return kLog(*value);
  int64_t exponent = 0;
  double fraction = digits::to_fraction(digits_of(number), exponent);
  return kLog(fraction) + kLog(2) * static_cast<double>(exponent);
}

Result<double> math_log(Thread& t, Object& x, Object* base) {
  double natural = TRY(logarithm<std::log>(t, x));
  if (base == nullptr) return natural;
  double divisor = TRY(logarithm<std::log>(t, *base));
  if (divisor == 0) return t.raise(exc::ZeroDivisionError, "float division by zero");
  return natural / divisor;
}

template <RealFunction& kRound, binding::SignatureText kSpecialName>
Result<Ref<>> round_to_int(Thread& t, Object& x) {
  if (is_exact<Int>(x)) return retain(x);
  if (!is_exact<Float>(x)) {
    if (Ref<> special = TRY(find_special(t, x, Literal::from_table(kSpecialName.text)))) return call(t, *special);
    if (kSpecialName.text == std::string_view("__trunc__"))
      return t.raise(exc::TypeError, "type {} doesn't define __trunc__ method", *x.type);
  }
  return int_from_double(t, kRound(TRY(to_double(t, x))));
}

bool math_is_finite(Thread&, double x) { return std::isfinite(x); }
bool math_is_infinite(Thread&, double x) { return std::isinf(x); }
bool math_is_nan(Thread&, double x) { return std::isnan(x); }
double math_degrees(Thread&, double x) { return x * (180 / std::numbers::pi); }
double math_radians(Thread&, double x) { return x * (std::numbers::pi / 180); }

double math_last_place(Thread&, double x) {
  x = std::fabs(x);
  if (!std::isfinite(x)) return x;
  double next = std::nextafter(x, HUGE_VAL);
  return std::isinf(next) ? x - std::nextafter(x, 0.0) : next - x;
}

Result<bool> math_is_close(Thread& t, double a, double b, double relative, double absolute) {
  if (relative < 0 || absolute < 0) return t.raise(exc::ValueError, "tolerances must be non-negative");
  if (a == b || std::isinf(a) || std::isinf(b)) return a == b;
  double distance = std::fabs(a - b);
  return distance <= std::fabs(relative * a) || distance <= std::fabs(relative * b) || distance <= absolute;
}

Result<Ref<Tuple>> math_split_exponent(Thread& t, double x) {
  int exponent = 0;
  double fraction = std::isfinite(x) ? std::frexp(x, &exponent) : x;
  return tuple_of(t, fraction, exponent);
}

Result<double> math_scale(Thread& t, double x, Object& exponent) {
  if (!is<Int>(exponent)) return t.raise(exc::TypeError, "Expected an int as second argument to ldexp.");
  double result =
      std::ldexp(x, static_cast<int>(std::clamp<Size>(TRY(to_clamped_size(t, exponent)), INT_MIN, INT_MAX)));
  if (std::isinf(result) && std::isfinite(x)) return raise_math_range(t);
  return result;
}

Result<Ref<Tuple>> math_split_fraction(Thread& t, double x) {
  double whole = 0, fraction = std::modf(x, &whole);
  return tuple_of(t, fraction, whole);
}

Result<double> math_hypotenuse(Thread& t, Rest arguments) {
  Vector<double> coordinates;
  for (Object* argument : arguments) TRY(coordinates.push(t, TRY(to_double(t, *argument))));
  return special::norm({coordinates.begin(), coordinates.end()});
}

Result<double> math_distance(Thread& t, Object& from, Object& to) {
  Ref<Tuple> p = TRY(Tuple::from_iterable(t, from)), q = TRY(Tuple::from_iterable(t, to));
  if (p->size != q->size) return t.raise(exc::ValueError, "both points must have the same number of dimensions");
  Vector<double> differences;
  for (Size i = 0; i < p->size; ++i) {
    double start = TRY(to_double(t, (*p)[i]));
    TRY(differences.push(t, start - TRY(to_double(t, (*q)[i]))));
  }
  return special::norm({differences.begin(), differences.end()});
}

// Rounds the exact sum of parts that do not overlap and are in order of size.
double round_partial_sums(Vector<double>& parts) {
  double high = parts.empty() ? 0 : parts.pop(), low = 0;
  while (!parts.empty() && low == 0) {
    double x = high, y = parts.pop();
    high = x + y;
    low = y - (high - x);
  }
  // What looked like a tie is not one if the parts that remain lean the same way.
  if (!parts.empty() && (low < 0) == (parts.back() < 0) && (high + 2 * low) - high == 2 * low) high += 2 * low;
  return high;
}

// Shewchuk's algorithm: every rounding error is kept as a part of its own.
Result<double> math_exact_sum(Thread& t, Object& iterable) {
  Ref<> iterator = TRY(get_iterator(t, iterable));
  Vector<double> parts;
  double special = 0, infinities = 0;
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    double x = TRY(to_double(t, *item));
    if (!std::isfinite(x)) {
      special += x;
      if (std::isinf(x)) infinities += x;
      parts.truncate(0);
      continue;
    }
    Size kept = 0;
    for (double y : parts) {
      if (std::fabs(x) < std::fabs(y)) std::swap(x, y);
      double high = x + y, low = y - (high - x);
      if (low != 0) parts[kept++] = low;
      x = high;
    }
    if (!std::isfinite(x)) return t.raise(exc::OverflowError, "intermediate overflow in fsum");
    parts.truncate(kept);
    if (x != 0) TRY(parts.push(t, x));
  }
  if (std::isnan(infinities)) return t.raise(exc::ValueError, "-inf + inf in fsum");
  return special != 0 ? special : round_partial_sums(parts);
}

Result<Ref<>> math_product(Thread& t, Object& iterable, Object& start) {
  Ref<> iterator = TRY(get_iterator(t, iterable)), product = retain(start);
  while (Ref<> item = TRY(next_item(t, *iterator)))
    product = TRY(binary_operation(t, *product, *item, BinaryOp::Multiply));
  return product;
}

constexpr Method kMathFunctions[] = {
    function<checked<std::acos>>("acos($module, x, /)"),
    function<checked<std::acosh>>("acosh($module, x, /)"),
    function<checked<std::asin>>("asin($module, x, /)"),
    function<checked<std::asinh>>("asinh($module, x, /)"),
    function<checked<std::atan>>("atan($module, x, /)"),
    function<checked<std::atanh>>("atanh($module, x, /)"),
    function<checked<std::cbrt>>("cbrt($module, x, /)"),
    function<checked<std::cos>>("cos($module, x, /)"),
    function<checked<std::cosh, true>>("cosh($module, x, /)"),
    function<checked<std::erf>>("erf($module, x, /)"),
    function<checked<std::erfc>>("erfc($module, x, /)"),
    function<checked<std::exp, true>>("exp($module, x, /)"),
    function<checked<std::exp2, true>>("exp2($module, x, /)"),
    function<checked<std::expm1, true>>("expm1($module, x, /)"),
    function<checked<std::fabs>>("fabs($module, x, /)"),
    function<checked<special::gamma, true>>("gamma($module, x, /)"),
    function<checked<special::log_gamma, true>>("lgamma($module, x, /)"),
    function<checked<std::log1p>>("log1p($module, x, /)"),
    function<checked<std::sin>>("sin($module, x, /)"),
    function<checked<std::sinh, true>>("sinh($module, x, /)"),
    function<checked<std::sqrt>>("sqrt($module, x, /)"),
    function<checked<std::tan>>("tan($module, x, /)"),
    function<checked<std::tanh>>("tanh($module, x, /)"),
    function<checked_binary<std::atan2>>("atan2($module, y, x, /)"),
    function<checked_binary<std::copysign>>("copysign($module, x, y, /)"),
    function<checked_binary<std::fmod>>("fmod($module, x, y, /)"),
    function<checked_binary<std::nextafter>>("nextafter($module, x, y, /)"),
    function<checked_binary<std::remainder>>("remainder($module, x, y, /)"),
    function<math_power>("pow($module, x, y, /)"),
    function<math_log>("log($module, x, base=?, /)"),
    function<logarithm<std::log2>>("log2($module, x, /)"),
    function<logarithm<std::log10>>("log10($module, x, /)"),
    function<round_to_int<std::ceil, "__ceil__">>("ceil($module, x, /)"),
    function<round_to_int<std::floor, "__floor__">>("floor($module, x, /)"),
    function<round_to_int<std::trunc, "__trunc__">>("trunc($module, x, /)"),
    function<math_is_finite>("isfinite($module, x, /)"),
    function<math_is_infinite>("isinf($module, x, /)"),
    function<math_is_nan>("isnan($module, x, /)"),
    function<math_is_close>("isclose($module, /, a, b, *, rel_tol=1e-09, abs_tol=0.0)"),
    function<math_degrees>("degrees($module, x, /)"),
    function<math_radians>("radians($module, x, /)"),
    function<math_last_place>("ulp($module, x, /)"),
    function<math_split_exponent>("frexp($module, x, /)"),
    function<math_scale>("ldexp($module, x, i, /)"),
    function<math_split_fraction>("modf($module, x, /)"),
    function<math_hypotenuse>("hypot($module, *coordinates)"),
    function<math_distance>("dist($module, p, q, /)"),
    function<math_exact_sum>("fsum($module, seq, /)"),
    function<math_product>("prod($module, iterable, /, *, start=1)"),
};

Result<void> set_up_math(Thread& t, Module& module) {
  for (const auto& [name, value] : special::kConstants) TRY(module.add(t, name, value));
  return module.add_functions(t, math_integer_functions());
}

}  // namespace

extern constinit const ModuleSpec kMathModule = {"math", kMathFunctions, set_up_math};

}  // namespace imugi
