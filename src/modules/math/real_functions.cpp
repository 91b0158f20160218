// The gamma function, its logarithm, and the length of a vector.

#include <cfloat>
#include <cmath>
#include <numbers>

#include "modules/math/special_functions.h"

namespace imugi::special {
namespace {

// Lanczos's approximation with 13 terms, as a ratio of polynomials (the parameters published by Boost.Math).
constexpr double kLanczosG = 6.024680040776729583740234375;
constexpr int kLanczosTerms = 13;
constexpr double kLanczosNumerator[kLanczosTerms] = {
    23531376880.41075968857200767, 42919803642.64909876895789905, 35711959237.35566804944018545,
    17921034426.03720969991975575, 6039542586.352028005064291644, 1439720407.311721673663223073,
    248874557.8620541565114603864, 31426415.58540019438061423163, 2876370.628935372441225409052,
    186056.2653952234950402949897, 8071.672002365816210638002902, 210.8242777515793458725097339,
    2.506628274631000270164908177};
constexpr double kLanczosDenominator[kLanczosTerms] = {
    0, 39916800, 120543840, 150917976, 105258076, 45995730, 13339535, 2637558, 357423, 32670, 1925, 66, 1};
constexpr double kLargestExactGamma = 23;

double lanczos_sum(double x) {
  double numerator = 0, denominator = 0;
  for (int i = 0; i < kLanczosTerms; ++i) {
    // For large x, evaluate in 1 / x so that nothing overflows.
    numerator = x < 5 ? numerator * x + kLanczosNumerator[kLanczosTerms - 1 - i] : numerator / x + kLanczosNumerator[i];
    denominator =
        x < 5 ? denominator * x + kLanczosDenominator[kLanczosTerms - 1 - i] : denominator / x + kLanczosDenominator[i];
  }
  return numerator / denominator;
}

// sin(pi * x) for x >= 0, reduced exactly before pi enters.
double sin_pi(double x) {
  double turn = std::fmod(x, 2);
  int quadrant = static_cast<int>(std::round(2 * turn));
  double rest = std::numbers::pi * (turn - 0.5 * quadrant);
  if (quadrant % 2 == 1) return quadrant == 1 ? std::cos(rest) : -std::cos(rest);
  return std::sin(quadrant == 2 ? -rest : rest);
}

}  // namespace

double gamma(double x) {
  if (!std::isfinite(x)) return x < 0 ? NAN : x;
  if (x == std::floor(x) && x <= kLargestExactGamma) {
    if (x <= 0) return NAN;
    double factorial = 1;
    for (int factor = 2; factor < x; ++factor) factorial *= factor;
    return factorial;
  }
  double size = std::fabs(x);
  if (size < 1e-20) return 1 / x;
  if (size > 200) return x < 0 ? 0 / -sin_pi(size) : HUGE_VAL;

  constexpr double kShift = kLanczosG - 0.5;
  double y = size + kShift;
  // The rounding error of y, which the power below would magnify.
  double correction = (size > kShift ? (y - size) - kShift : (y - kShift) - size) * kLanczosG / y;
  bool in_halves = size >= 140;  // The whole power would overflow.
  double power = std::pow(y, in_halves ? size / 2 - 0.25 : size - 0.5), second_half = in_halves ? power : 1;
  if (x < 0) {
    double result = -std::numbers::pi / sin_pi(size) / size * std::exp(y) / lanczos_sum(size);
    return (result - correction * result) / power / second_half;
  }
  double result = lanczos_sum(size) / std::exp(y);
  return (result + correction * result) * power * second_half;
}

double log_gamma(double x) {
  if (!std::isfinite(x)) return std::fabs(x);
  if (x == std::floor(x) && x <= 2) return x <= 0 ? NAN : 0;
  double size = std::fabs(x);
  if (size < 1e-20) return -std::log(size);
  double result = std::log(lanczos_sum(size)) - kLanczosG;
  result += (size - 0.5) * (std::log(size + kLanczosG - 0.5) - 1);
  constexpr double kLogPi = 1.144729885849400174143427351353058711647;
  return x < 0 ? kLogPi - std::log(std::fabs(sin_pi(size))) - std::log(size) - result : result;
}

// Sums the squares in twice the precision, then corrects the root by one step of Newton's method.
double norm(std::span<double> coordinates) {
  double largest = 0;
  bool has_nan = false;
  for (double x : coordinates) {
    has_nan |= std::isnan(x);
    if (std::fabs(x) > largest) largest = std::fabs(x);
  }
  if (std::isinf(largest)) return largest;
  if (has_nan) return NAN;
  if (largest == 0 || coordinates.size() == 1) return largest;
  if (largest < DBL_MIN) {
    for (double& x : coordinates) x /= DBL_MIN;
    return DBL_MIN * norm(coordinates);
  }
  int exponent = 0;
  std::frexp(largest, &exponent);
  double scale = std::ldexp(1, -exponent);
  double sum = 1, product_errors = 0, sum_errors = 0;  // Starting from one keeps the sum above every term.
  auto add_product = [&](double a, double b) {
    double product = a * b, next = sum + product;
    product_errors += std::fma(a, b, -product);
    sum_errors += (sum - next) + product;
    sum = next;
    return sum - 1 + (product_errors + sum_errors);
  };
  double squares = 0;
  for (double x : coordinates) squares = add_product(x * scale, x * scale);
  double root = std::sqrt(squares);
  return (root + add_product(-root, root) / (2 * root)) / scale;
}

}  // namespace imugi::special
