// Substring search over characters of one, two or four bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace imugi::search {

inline constexpr size_t kNotFound = SIZE_MAX;

template <class Char>
inline size_t find_char(std::span<const Char> text, Char wanted) {
  if (sizeof(Char) == 1 && text.size() > 8) {
    const auto* found = static_cast<const Char*>(std::memchr(text.data(), static_cast<int>(wanted), text.size()));
    return found ? found - text.data() : kNotFound;
  }
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == wanted) return i;
  }
  return kNotFound;
}

// These are defined for uint8_t, uint16_t and uint32_t. `find` takes linear time.
template <class Char>
size_t find(std::span<const Char> text, std::span<const Char> needle);
template <class Char>
size_t find_last(std::span<const Char> text, std::span<const Char> needle);
// Counts occurrences that do not overlap, up to `limit`.
template <class Char>
size_t count(std::span<const Char> text, std::span<const Char> needle, size_t limit);
// Copies `text`, with one character in the place of another.
template <class Char>
void substitute(Char* out, std::span<const Char> text, Char old, Char replacement);

}  // namespace imugi::search
