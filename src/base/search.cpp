#include "base/search.h"

#include <algorithm>

namespace imugi::search {
namespace {

// The C library's search is linear but has tables to set up, so it takes over only after this many false starts.
constexpr int kFalseStarts = 8;

template <class Char>
bool matches(const Char* text, std::span<const Char> needle) {
  return text[needle.size() - 1] == needle.back() && std::memcmp(text, needle.data(), needle.size_bytes()) == 0;
}

// Searches the raw bytes, and skips matches that straddle characters.
template <class Char>
size_t find_bytes(std::span<const Char> text, std::span<const Char> needle, size_t start) {
  const auto* bytes = reinterpret_cast<const char*>(text.data());
  for (size_t offset = start * sizeof(Char);; ++offset) {
    const void* found = memmem(bytes + offset, text.size_bytes() - offset, needle.data(), needle.size_bytes());
    if (!found) return kNotFound;
    offset = static_cast<const char*>(found) - bytes;
    if (offset % sizeof(Char) == 0) return offset / sizeof(Char);
  }
}

}  // namespace

template <class Char>
size_t find(std::span<const Char> text, std::span<const Char> needle) {
  if (needle.size() == 1) return find_char(text, needle[0]);
  if (needle.empty()) return 0;
  if (needle.size() > text.size()) return kNotFound;
  std::span<const Char> starts = text.first(text.size() - needle.size() + 1);
  size_t position = 0;
  for (int attempt = 0; attempt < kFalseStarts; ++attempt, ++position) {
    size_t distance = find_char(starts.subspan(position), needle[0]);
    if (distance == kNotFound) return kNotFound;
    position += distance;
    if (matches(&text[position], needle)) return position;
  }
  return find_bytes(text, needle, position);
}

template <class Char>
size_t find_last(std::span<const Char> text, std::span<const Char> needle) {
  if (needle.empty()) return text.size();
  if (needle.size() > text.size()) return kNotFound;
  for (size_t position = text.size() - needle.size() + 1; position-- > 0;) {
    if (text[position] == needle[0] && matches(&text[position], needle)) return position;
  }
  return kNotFound;
}

template <class Char>
size_t count(std::span<const Char> text, std::span<const Char> needle, size_t limit) {
  if (needle.empty()) return std::min(text.size() + 1, limit);
  if (needle.size() == 1 && limit >= text.size()) return std::count(text.begin(), text.end(), needle[0]);
  size_t total = 0;
  for (size_t position = 0; total < limit && (position = find(text, needle)) != kNotFound; ++total) {
    text = text.subspan(position + needle.size());
  }
  return total;
}

#define IMUGI_INSTANTIATE_SEARCH(Char)                                     \
  template size_t find(std::span<const Char>, std::span<const Char>);      \
  template size_t find_last(std::span<const Char>, std::span<const Char>); \
  template size_t count(std::span<const Char>, std::span<const Char>, size_t);
IMUGI_INSTANTIATE_SEARCH(uint8_t)
IMUGI_INSTANTIATE_SEARCH(uint16_t)
IMUGI_INSTANTIATE_SEARCH(uint32_t)
#undef IMUGI_INSTANTIATE_SEARCH

}  // namespace imugi::search
