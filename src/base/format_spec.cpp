#include "base/format_spec.h"

#include <fmt/core.h>

#include "base/unicode.h"
#include "base/utf8.h"

namespace imugi {
namespace {

bool is_alignment(char c) { return c == '<' || c == '>' || c == '=' || c == '^'; }

bool allows_grouping(char32_t type, char grouping) {
  using namespace std::string_view_literals;
  return U"deEfFgG%\0"sv.find(type) != std::string_view::npos ||
         (grouping == '_' && U"boxX"sv.find(type) != std::string_view::npos);
}

char32_t take_character(std::string_view& text) {
  const char* cursor = text.data();
  char32_t c = utf8::next(cursor);
  text.remove_prefix(cursor - text.data());
  return c;
}

}  // namespace

bool take_decimal(std::string_view& text, int64_t& value) {
  for (int64_t total = 0; !text.empty(); value = total) {
    std::string_view rest = text;
    int digit = unicode::decimal_value(take_character(rest));
    if (digit < 0) break;
    if (total > (INT64_MAX - digit) / 10) return false;
    total = 10 * total + digit;
    text = rest;
  }
  return true;
}

std::string quote_format_type(char32_t type) {
  if (type > ' ' && type < 0x80) return {'\'', static_cast<char>(type), '\''};
  return fmt::format("'\\x{:x}'", static_cast<uint32_t>(type));
}

std::string parse_format_spec(std::string_view text, std::string_view type_name, FormatSpec& spec) {
  constexpr const char* kTooManyDigits = "Too many decimal digits in format string";
  if (text.empty()) return {};
  std::string_view rest = text;
  auto take = [&](char wanted) { return rest.starts_with(wanted) && take_character(rest); };

  char32_t first = take_character(rest);
  bool has_fill = !rest.empty() && is_alignment(rest[0]);
  if (has_fill) {
    spec.fill = first;
  } else {
    rest = text;
  }
  bool has_alignment = is_alignment(rest[0]);
  if (has_alignment) spec.align = static_cast<char>(take_character(rest));
  spec.sign = take('+') ? '+' : take('-') ? '-' : take(' ') ? ' ' : '\0';
  spec.no_negative_zero = take('z');
  spec.alternate = take('#');
  if (!has_fill && take('0')) {
    spec.fill = '0';
    if (!has_alignment && spec.align == '>') spec.align = '=';
  }
  if (!take_decimal(rest, spec.width)) return kTooManyDigits;
  if (rest.starts_with(",_") || rest.starts_with("_,")) return "Cannot specify both ',' and '_'.";
  spec.grouping = take(',') ? ',' : take('_') ? '_' : '\0';
  if (take('.')) {
    if (!take_decimal(rest, spec.precision)) return kTooManyDigits;
    if (spec.precision < 0) return "Format specifier missing precision";
  }
  if (!rest.empty()) spec.type = take_character(rest);
  if (!rest.empty()) return fmt::format("Invalid format specifier '{}' for object of type '{}'", text, type_name);
  if (spec.grouping && !allows_grouping(spec.type, spec.grouping)) {
    return fmt::format("Cannot specify '{}' with {}.", spec.grouping, quote_format_type(spec.type));
  }
  return {};
}

}  // namespace imugi
