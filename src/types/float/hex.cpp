// float.hex() and float.fromhex().
#include <algorithm>
#include <bit>
#include <cfloat>

#include "base/ascii.h"
#include "base/float_text.h"
#include "types/float/float.h"
#include "types/int/text.h"

namespace imugi {
namespace {

// Rounds mantissa * 2^exponent once, halves to even. The mantissa's lowest bit may stand for lost ones.
double round_binary(uint64_t mantissa, int64_t exponent) {
  int64_t bits = 64 - std::countl_zero(mantissa);
  if (mantissa == 0 || bits + exponent < DBL_MIN_EXP - DBL_MANT_DIG) return 0;
  if (bits + exponent > DBL_MAX_EXP) return HUGE_VAL;
  int64_t dropped = std::max(bits - DBL_MANT_DIG, DBL_MIN_EXP - DBL_MANT_DIG - exponent);
  if (dropped > 0) {
    uint64_t half = uint64_t{1} << (dropped - 1);
    bool up = (mantissa & half) && (mantissa & (3 * half - 1));
    mantissa = (mantissa >> dropped) + up;
    exponent += dropped;
  }
  return std::ldexp(static_cast<double>(mantissa), static_cast<int>(exponent));
}

std::optional<double> parse_hex_magnitude(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  uint64_t mantissa = 0;
  int64_t exponent = 0;
  bool has_digit = false, has_point = false;
  for (; !text.empty() && (ascii::is_hex_digit(text[0]) || (text[0] == '.' && !has_point)); text.remove_prefix(1)) {
    if (text[0] == '.') {
      has_point = true;
      continue;
    }
    has_digit = true;
    bool has_room = mantissa >> 59 == 0;
    mantissa = has_room ? mantissa << 4 | ascii::digit_value(text[0]) : mantissa | (text[0] != '0');
    exponent += 4 * (int{!has_room} - int{has_point});
  }
  if (!has_digit) return std::nullopt;
  if (text.empty()) return round_binary(mantissa, exponent);
  if (ascii::to_lower(text[0]) != 'p') return std::nullopt;
  text.remove_prefix(1);
  bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !std::all_of(text.begin(), text.end(), ascii::is_digit)) return std::nullopt;
  int64_t power = 0;
  for (char c : text) power = std::min(10 * power + (c - '0'), INT64_MAX / 16);
  return round_binary(mantissa, exponent + (negative ? -power : power));
}

}  // namespace

Result<Ref<Str>> float_to_hex(Thread& t, double value) {
  if (!std::isfinite(value)) return float_to_repr(t, value);
  const char* sign = std::signbit(value) ? "-" : "";
  if (value == 0) return Str::format(t, "{}0x0.0p+0", sign);
  auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  int biased = static_cast<int>(bits >> 52);
  return Str::format(t, "{}0x{}.{:013x}p{:+}", sign, biased != 0 ? 1 : 0, bits << 12 >> 12, std::max(biased, 1) - 1023);
}

Result<double> float_from_hex(Thread& t, std::string_view text) {
  text = without_ascii_space(text);
  if (auto special = parse_float(text); special && std::none_of(text.begin(), text.end(), ascii::is_digit))
    return *special;
  bool negative = text.starts_with('-');
  auto magnitude = parse_hex_magnitude(text.substr(negative || text.starts_with('+')));
  if (!magnitude) return t.raise(exc::ValueError, "invalid hexadecimal floating-point string");
  if (std::isinf(*magnitude)) return t.raise(exc::OverflowError, "hexadecimal value too large to represent as a float");
  return negative ? -*magnitude : *magnitude;
}

}  // namespace imugi
