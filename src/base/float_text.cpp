#include "base/float_text.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/ascii.h"

namespace imugi {
namespace {

// No double has more digits than this after the point, nor more significant ones.
constexpr int kMostExactDigits = 1074;
constexpr int kLongestReprWhole = 16;

// The value 0.DIGITS times ten to the `point`. Digits beyond `count` are zeros.
struct Decimal {
  char digits[kMostExactDigits + 16];
  int count = 0;
  int point = 0;
};

// Rounds to `significant` digits, or if that is zero finds the shortest that read back exactly.
void to_decimal(Decimal& decimal, double magnitude, int significant) {
  char *first = decimal.digits, *limit = std::end(decimal.digits);
  constexpr auto kFormat = std::chars_format::scientific;
  char* end = significant == 0
                  ? std::to_chars(first, limit, magnitude, kFormat).ptr
                  : std::to_chars(first, limit, magnitude, kFormat, std::min(significant, kMostExactDigits) - 1).ptr;
  char* marker = end - (end[-4] == 'e' ? 4 : 5);
  std::from_chars(marker + (marker[1] == '+' ? 2 : 1), end, decimal.point);
  ++decimal.point;
  end = marker == first + 1 ? marker : std::copy(first + 2, marker, first + 1);
  while (end > first + 1 && end[-1] == '0') --end;
  decimal.count = static_cast<int>(end - first);
}

// Writes the digits at positions [from, to), which may reach past either end.
char* write_digits(char* out, const Decimal& decimal, int64_t from, int64_t to) {
  for (int64_t i = from; i < to; ++i) *out++ = i >= 0 && i < decimal.count ? decimal.digits[i] : '0';
  return out;
}

char* write_significant(char* out, double magnitude, char type, const FloatStyle& style) {
  int significant = type == 'r' ? 0 : std::max(std::min(style.precision, INT32_MAX - 1) + (type == 'e'), 1);
  Decimal decimal;
  to_decimal(decimal, magnitude, significant);
  int longest_whole = type == 'r' ? kLongestReprWhole : significant - style.add_dot_zero;
  bool scientific = type == 'e' || decimal.point < -3 || decimal.point > longest_whole;
  int64_t point = scientific ? 1 : decimal.point;
  int64_t end = type == 'e' || (type == 'g' && style.alternate) ? significant : decimal.count;
  end = std::max(end, point + (style.add_dot_zero && !scientific));

  out = write_digits(out, decimal, std::min<int64_t>(point - 1, 0), point);
  if (end > point || style.alternate) *out++ = '.';
  out = write_digits(out, decimal, point, end);
  if (!scientific) return out;
  int exponent = std::abs(decimal.point - 1);
  *out++ = 'e';
  *out++ = decimal.point < 1 ? '-' : '+';
  if (exponent < 10) *out++ = '0';
  return std::to_chars(out, out + 3, exponent).ptr;
}

char* write_fixed(char* out, double magnitude, const FloatStyle& style) {
  out = std::to_chars(out, out + float_text_size(style) - 1, magnitude, std::chars_format::fixed, style.precision).ptr;
  if (style.precision == 0 && (style.alternate || style.add_dot_zero)) *out++ = '.';
  if (style.precision == 0 && style.add_dot_zero) *out++ = '0';
  return out;
}

bool take_word(std::string_view& text, std::string_view word) {
  auto same_letter = [](char a, char b) { return a == ascii::to_lower(b); };
  if (text.size() < word.size() || !std::equal(word.begin(), word.end(), text.begin(), same_letter)) return false;
  text.remove_prefix(word.size());
  return true;
}

// Tells a number that is too large from one that is too small: either is far from one.
bool is_huge(std::string_view number) {
  size_t marker = std::min(number.find_first_of("eE"), number.size());
  double exponent = 0;
  for (char c : number.substr(marker)) exponent = ascii::is_digit(c) ? 10 * exponent + (c - '0') : 0;
  if (number.find('-') != number.npos) exponent = -exponent;
  size_t point = std::min(number.find('.'), marker);
  return exponent + static_cast<double>(point) > static_cast<double>(number.find_first_not_of("0."));
}

std::optional<double> take_magnitude(std::string_view& text) {
  if (text.empty()) return std::nullopt;
  if (!ascii::is_digit(text[0]) && text[0] != '.') {
    if (take_word(text, "infinity") || take_word(text, "inf")) return HUGE_VAL;
    return take_word(text, "nan") ? std::optional<double>(NAN) : std::nullopt;
  }
  double value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc::result_out_of_range) value = is_huge({text.data(), end}) ? HUGE_VAL : 0;
  text.remove_prefix(end - text.data());
  return value;
}

}  // namespace

size_t float_text_size(const FloatStyle& style) {
  return kFloatReprSize + style.precision + (ascii::to_lower(style.type) == 'f' ? DBL_MAX_10_EXP : 0);
}

char* write_float(char* out, double value, const FloatStyle& style) {
  char* first = out;
  char type = ascii::to_lower(style.type);
  bool negative = std::signbit(value) && !std::isnan(value);
  if (negative) *out++ = '-';
  if (!std::isfinite(value)) {
    out = std::copy_n(std::isnan(value) ? "nan" : "inf", 3, out);
  } else {
    out =
        type == 'f' ? write_fixed(out, std::fabs(value), style) : write_significant(out, std::fabs(value), type, style);
    auto is_significant = [](char c) { return c >= '1' && c <= '9'; };
    if (negative && style.no_negative_zero && (value == 0 || std::none_of(first, out, is_significant))) {
      out = std::copy(first + 1, out, first);
    }
  }
  if (type != style.type) std::transform(first, out, first, ascii::to_upper<char>);
  return out;
}

std::string format_float(double value, const FloatStyle& style) {
  std::string text(float_text_size(style), '\0');
  text.resize(write_float(text.data(), value, style) - text.data());
  return text;
}

std::string complex_repr(double real, double imag) {
  std::string imaginary = format_float(imag, {}) + 'j';
  if (real == 0 && !std::signbit(real)) return imaginary;
  return '(' + format_float(real, {}) + (imaginary[0] == '-' ? "" : "+") + imaginary + ')';
}

std::optional<double> take_float(std::string_view& text) {
  bool negative = text.starts_with('-');
  std::string_view rest = text.substr(negative || text.starts_with('+'));
  auto magnitude = take_magnitude(rest);
  if (!magnitude) return std::nullopt;
  text = rest;
  return negative ? -*magnitude : *magnitude;
}

std::optional<std::string> without_underscores(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_') {
      result += text[i];
    } else if (i == 0 || i + 1 == text.size() || !ascii::is_digit(text[i - 1]) || !ascii::is_digit(text[i + 1])) {
      return std::nullopt;
    }
  }
  return result;
}

std::optional<double> parse_float(std::string_view text) {
  std::string_view rest = text;
  auto value = take_float(rest);
  if (rest.empty()) return value;
  if (rest[0] != '_') return std::nullopt;
  auto plain = without_underscores(text);
  return plain ? parse_float(*plain) : std::nullopt;
}

double round_to_places(double value, int places) {
  if (places > kMostExactDigits) return value;
  if (places < -DBL_MAX_10_EXP) return 0.0 * value;
  char buffer[kMostExactDigits + DBL_MAX_10_EXP + 16];
  double magnitude = std::fabs(value);
  char* end = nullptr;
  if (places >= 0) {
    end = std::to_chars(buffer, std::end(buffer), magnitude, std::chars_format::fixed, places).ptr;
  } else {
    end = std::to_chars(buffer, std::end(buffer), std::floor(magnitude), std::chars_format::fixed, 0).ptr;
    int kept = static_cast<int>(end - buffer) + places;
    if (kept > 0) {
      end = std::to_chars(buffer, std::end(buffer), magnitude, std::chars_format::scientific, kept - 1).ptr;
    } else {
      // No digit is kept, so the result is zero or one unit; an exact half goes to zero, which is even.
      bool beyond_five =
          magnitude != std::floor(magnitude) || std::any_of(buffer + 1, end, [](char c) { return c != '0'; });
      if (kept < 0 || buffer[0] < '5' || (buffer[0] == '5' && !beyond_five)) return 0.0 * value;
      end = std::to_chars(std::copy_n("1e", 2, buffer), std::end(buffer), -places).ptr;
    }
  }
  std::string_view text(buffer, end);
  return std::copysign(take_magnitude(text).value_or(0), value);
}

}  // namespace imugi
