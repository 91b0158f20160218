// ASCII character classes that ignore the C locale. Anything above 0x7F belongs to none of them.
#pragma once

namespace imugi::ascii {

constexpr bool is_lower(char32_t c) { return c - 'a' < 26; }
constexpr bool is_upper(char32_t c) { return c - 'A' < 26; }
constexpr bool is_alpha(char32_t c) { return is_lower(c | 0x20); }
constexpr bool is_digit(char32_t c) { return c - '0' < 10; }
constexpr bool is_alnum(char32_t c) { return is_alpha(c) || is_digit(c); }
constexpr bool is_space(char32_t c) { return c == ' ' || c - '\t' < 5; }

template <class Char>
constexpr Char to_lower(Char c) {
  return static_cast<Char>(is_upper(c) ? c + 0x20 : c);
}
template <class Char>
constexpr Char to_upper(Char c) {
  return static_cast<Char>(is_lower(c) ? c - 0x20 : c);
}

// The value of `c` as a digit in bases up to 36, or 36 if it is none.
constexpr int digit_value(char32_t c) {
  return static_cast<int>(is_digit(c) ? c - '0' : is_alpha(c) ? (c | 0x20) - 'a' + 10 : 36);
}
constexpr bool is_hex_digit(char32_t c) { return digit_value(c) < 16; }
constexpr char hex_digit(unsigned value) { return "0123456789abcdef"[value & 15]; }

}  // namespace imugi::ascii
