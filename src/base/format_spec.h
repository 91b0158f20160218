// The format specification mini-language: [[fill]align][sign][z][#][0][width][grouping][.precision][type].
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace imugi {

struct FormatSpec {
  char32_t fill = ' ';
  char32_t type = 0;
  char align = '>';
  char sign = 0;
  char grouping = 0;  // A comma or an underscore.
  bool alternate = false;
  bool no_negative_zero = false;
  int64_t width = -1;
  int64_t precision = -1;
};

// Reads UTF-8 `text` into `spec`, whose type and alignment hold the defaults. Returns what is wrong, if anything.
std::string parse_format_spec(std::string_view text, std::string_view type_name, FormatSpec& spec);

// A presentation type as messages show it, in quotes.
std::string quote_format_type(char32_t type);

// Reads decimal digits of any script from the start of UTF-8 `text`; `value` stays as it is if there are none.
// False on overflow.
bool take_decimal(std::string_view& text, int64_t& value);

}  // namespace imugi
