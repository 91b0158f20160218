// UTF-8 helpers. Surrogates are encoded like any other code point, since a Python string may hold them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace imugi::utf8 {

constexpr bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }
constexpr size_t encoded_size(char32_t c) { return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4; }

// Writes up to four bytes and returns their end.
inline char* encode(char32_t c, char* out) {
  if (c < 0x80) {
    *out++ = static_cast<char>(c);
    return out;
  }
  size_t trailing = encoded_size(c) - 1;
  *out++ = static_cast<char>((0xFF80 >> trailing) | (c >> (6 * trailing)));
  while (trailing-- > 0) *out++ = static_cast<char>(0x80 | ((c >> (6 * trailing)) & 0x3F));
  return out;
}

inline void append(std::string& text, char32_t c) {
  char bytes[4];
  text.append(bytes, encode(c, bytes));
}

// Reads one code point from well-formed text and moves `cursor` past it.
inline char32_t next(const char*& cursor) {
  char32_t c = static_cast<uint8_t>(*cursor++);
  if (c < 0x80) return c;
  int trailing = c < 0xE0 ? 1 : c < 0xF0 ? 2 : 3;
  c &= 0x3F >> trailing;
  while (trailing-- > 0) c = (c << 6) | (*cursor++ & 0x3F);
  return c;
}

enum class Fault : uint8_t { None, InvalidStart, InvalidContinuation, Truncated };

// Python's wording, such as "invalid start byte".
std::string_view describe(Fault fault);

// The well-formed prefix of some bytes, and what ended it.
struct Scan {
  size_t size = 0;       // In bytes.
  size_t length = 0;     // In code points.
  char32_t ceiling = 0;  // The smallest of 0x7F, 0xFF, 0xFFFF and 0x10FFFF that no code point exceeds.
  Fault fault = Fault::None;
  size_t fault_size = 0;  // The bytes to blame, from `size` on.
};
Scan scan(std::string_view bytes, bool allow_surrogates = false);

// The number of leading ASCII bytes.
size_t ascii_prefix(std::string_view bytes);
inline bool is_ascii(std::string_view bytes) { return ascii_prefix(bytes) == bytes.size(); }

// The number of code points in well-formed text.
size_t length(std::string_view text);
std::u32string to_utf32(std::string_view text);
std::string from_utf32(std::u32string_view text);

}  // namespace imugi::utf8
