// Conversions between doubles and text, with Python's spellings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace imugi {

struct FloatStyle {
  // One of e, f and g, in either case, or r for the shortest digits that read back exactly.
  char type = 'r';
  int precision = 0;
  bool alternate = false;         // Keep the point, and g's trailing zeros.
  bool add_dot_zero = false;      // Never look like an integer.
  bool no_negative_zero = false;  // Drop the sign of what rounds to zero.
};

// Writes at most float_text_size characters and returns their end.
size_t float_text_size(const FloatStyle& style);
char* write_float(char* out, double value, const FloatStyle& style);
std::string format_float(double value, const FloatStyle& style);

inline constexpr size_t kFloatReprSize = 32;
inline char* write_float_repr(char* out, double value) { return write_float(out, value, {.add_dot_zero = true}); }
inline std::string float_repr(double value) { return format_float(value, {.add_dot_zero = true}); }
std::string complex_repr(double real, double imag);

// Reads the longest prefix that is a signed decimal number, "inf", "infinity" or "nan", and removes it from `text`.
// Values out of range become infinity or zero.
std::optional<double> take_float(std::string_view& text);
// Reads all of `text`, which may have underscores between digits but no white space.
std::optional<double> parse_float(std::string_view text);
// Nothing unless every underscore stands between two digits.
std::optional<std::string> without_underscores(std::string_view text);

// Rounds a finite value to decimal places, halves to even; infinite on overflow.
double round_to_places(double value, int places);

}  // namespace imugi
