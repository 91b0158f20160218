// Each search looks at sixteen bytes at once, through the compiler's portable vector types.

#include "base/search.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace imugi::search {
namespace {

template <class Char>
struct Block {
  using Lanes [[gnu::vector_size(16)]] = Char;
  static constexpr size_t kSize = 16 / sizeof(Char);

  static Lanes at(const Char* text) {
    Lanes lanes;
    std::memcpy(&lanes, text, sizeof lanes);
    return lanes;
  }
};

// Whether any lane of a comparison is true.
template <class Mask>
inline bool any_lane(Mask mask) {
  uint64_t halves[2];
  std::memcpy(halves, &mask, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

// Whether some position of the block at `text` has the needle's first and last characters in their places.
template <class Char>
inline bool block_may_match(const Char* text, std::span<const Char> needle) {
  return any_lane((Block<Char>::at(text) == needle.front()) &
                  (Block<Char>::at(text + needle.size() - 1) == needle.back()));
}

template <class Char>
inline bool has_same_ends(const Char* text, std::span<const Char> needle) {
  return text[0] == needle.front() && text[needle.size() - 1] == needle.back();
}

template <class Char>
inline bool has_same_middle(const Char* text, std::span<const Char> needle) {
  return needle.size() <= 2 || (text[1] == needle[1] && std::memcmp(text, needle.data(), needle.size_bytes()) == 0);
}

struct Suffix {
  size_t start, period;
};

// The suffix that sorts last under `is_before`.
template <class Char, class Order>
Suffix greatest_suffix(std::span<const Char> needle, Order is_before) {
  Suffix best{0, 1};
  for (size_t rival = 1, agreed = 0; rival + agreed < needle.size();) {
    Char ours = needle[best.start + agreed], theirs = needle[rival + agreed];
    if (ours == theirs) {
      if (++agreed == best.period) rival += std::exchange(agreed, 0);
    } else if (is_before(theirs, ours)) {
      rival += std::exchange(agreed, 0) + 1;
      best.period = rival - best.start;
    } else {
      best = {rival++, 1};
      agreed = 0;
    }
  }
  return best;
}

// Crochemore and Perrin's two-way search. memmem would not do for wide characters, since a text can be full of
// matches that straddle them.
template <class Char>
size_t find_in_linear_time(std::span<const Char> text, std::span<const Char> needle, size_t start) {
  Suffix rising = greatest_suffix(needle, std::less()), falling = greatest_suffix(needle, std::greater());
  auto [cut, period] = rising.start > falling.start ? rising : falling;
  size_t size = needle.size();
  bool is_periodic = std::equal(needle.begin(), needle.begin() + cut, needle.begin() + period);
  if (!is_periodic) period = std::max(cut, size - cut) + 1;
  // The first `known` characters are known to match.
  for (size_t position = start, known = 0; position + size <= text.size();) {
    const Char* window = &text[position];
    size_t right = std::max(cut, known);
    while (right < size && window[right] == needle[right]) ++right;
    if (right < size) {
      position += right - cut + 1;
      known = 0;
    } else if (known >= cut || std::equal(window + known, window + cut, &needle[known])) {
      return position;
    } else {
      position += period;
      known = is_periodic ? size - period : 0;
    }
  }
  return kNotFound;
}

// Bisects with the linear search, for a needle that nearly matches in many places.
template <class Char>
size_t find_last_by_halving(std::span<const Char> text, std::span<const Char> needle) {
  size_t last = kNotFound;
  for (size_t low = 0, end = text.size() - needle.size() + 1; low < end;) {
    size_t middle = low + (end - low) / 2;
    size_t found = find_in_linear_time(text.first(end - 1 + needle.size()), needle, middle);
    if (found == kNotFound) {
      end = middle;
    } else {
      last = found;
      low = found + 1;
    }
  }
  return last;
}

template <class Char>
size_t count_char(std::span<const Char> text, Char wanted) {
  constexpr size_t kStep = Block<Char>::kSize, kMostPerLane = 127;
  size_t total = 0, position = 0;
  while (position + kStep <= text.size()) {
    auto counts = decltype(Block<Char>::at(nullptr) == wanted){};
    for (size_t round = 0; round < kMostPerLane && position + kStep <= text.size(); ++round, position += kStep) {
      counts -= Block<Char>::at(&text[position]) == wanted;
    }
    for (size_t lane = 0; lane < kStep; ++lane) total += counts[lane];
  }
  return total + std::count(text.begin() + position, text.end(), wanted);
}

}  // namespace

template <class Char>
size_t find(std::span<const Char> text, std::span<const Char> needle) {
  if (sizeof(Char) == 1 && needle.size() == 1) return find_char(text, needle[0]);
  if (needle.empty()) return 0;
  if (needle.size() > text.size()) return kNotFound;
  constexpr size_t kStep = Block<Char>::kSize;
  size_t starts = text.size() - needle.size() + 1, wasted = 0;
  for (size_t block = 0; block < starts; block += kStep) {
    if (block + kStep <= starts && !block_may_match(&text[block], needle)) continue;
    for (size_t position = block; position < std::min(block + kStep, starts); ++position) {
      if (!has_same_ends(&text[position], needle)) continue;
      if (has_same_middle(&text[position], needle)) return position;
      if ((wasted += needle.size()) > 2 * position + 256) return find_in_linear_time(text, needle, position);
    }
  }
  return kNotFound;
}

template <class Char>
size_t find_last(std::span<const Char> text, std::span<const Char> needle) {
  if (needle.empty()) return text.size();
  if (needle.size() > text.size()) return kNotFound;
  constexpr size_t kStep = Block<Char>::kSize;
  for (size_t end = text.size() - needle.size() + 1, block = 0, wasted = 0; end > 0; end = block) {
    block = end - std::min(end, kStep);
    if (end >= kStep && !block_may_match(&text[block], needle)) continue;
    for (size_t position = end; position-- > block;) {
      if (!has_same_ends(&text[position], needle)) continue;
      if (has_same_middle(&text[position], needle)) return position;
      if ((wasted += needle.size()) > 16 * text.size())
        return find_last_by_halving(text.first(position + needle.size()), needle);
    }
  }
  return kNotFound;
}

template <class Char>
size_t count(std::span<const Char> text, std::span<const Char> needle, size_t limit) {
  if (needle.empty()) return std::min(text.size() + 1, limit);
  if (needle.size() == 1 && limit >= text.size()) return count_char(text, needle[0]);
  size_t total = 0;
  for (size_t position = 0; total < limit && (position = find(text, needle)) != kNotFound; ++total) {
    text = text.subspan(position + needle.size());
  }
  return total;
}

template <class Char>
void substitute(Char* out, std::span<const Char> text, Char old, Char replacement) {
  size_t position = 0;
  for (; position + Block<Char>::kSize <= text.size(); position += Block<Char>::kSize) {
    auto lanes = Block<Char>::at(&text[position]);
    lanes ^= std::bit_cast<decltype(lanes)>(lanes == old) & static_cast<Char>(old ^ replacement);
    std::memcpy(out + position, &lanes, sizeof lanes);
  }
  std::replace_copy(text.begin() + position, text.end(), out + position, old, replacement);
}

#define IMUGI_INSTANTIATE_SEARCH(Char)                                         \
  template size_t find(std::span<const Char>, std::span<const Char>);          \
  template size_t find_last(std::span<const Char>, std::span<const Char>);     \
  template size_t count(std::span<const Char>, std::span<const Char>, size_t); \
  template void substitute(Char*, std::span<const Char>, Char, Char);
IMUGI_INSTANTIATE_SEARCH(uint8_t)
IMUGI_INSTANTIATE_SEARCH(uint16_t)
IMUGI_INSTANTIATE_SEARCH(uint32_t)
#undef IMUGI_INSTANTIATE_SEARCH

}  // namespace imugi::search
