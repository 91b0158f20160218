// The algorithms that str, bytes and bytearray share, over characters of any width.
//
// Those that split take `part(start, end)`, which makes an object of that much of the text.
#pragma once

#include <algorithm>

#include "base/search.h"
#include "bind/parameters.h"
#include "object/characters.h"
#include "object/list.h"

namespace imugi::text {

using Bound = std::optional<SliceIndex>;

// The text[start:end] of find() and its kin. Unlike a slice's, its size is negative if it starts past its end.
struct Window {
  Size start, size;

  Window(Size length, Bound from, Bound to) : start(from ? from->value : 0) {
    Size end = to ? std::min(to->value, length) : length;
    if (end < 0) end = std::max<Size>(end + length, 0);
    if (start < 0) start = std::max<Size>(start + length, 0);
    size = end - start;
  }
};

enum class Search : uint8_t { First, Last, Count };

// A position or -1; or a count.
template <Search kSearch, class Char>
Size search_window(const Char* text, Window window, Characters<Char> needle) {
  if (window.size < std::ssize(needle)) return kSearch == Search::Count ? 0 : -1;
  Characters<Char> part(text + window.start, window.size);
  if (kSearch == Search::Count) return static_cast<Size>(search::count(part, needle, SIZE_MAX));
  size_t found = kSearch == Search::First ? search::find(part, needle) : search::find_last(part, needle);
  return found == search::kNotFound ? -1 : window.start + static_cast<Size>(found);
}

enum class Side : uint8_t { Left, Right, Both };

// The start and end of what remains.
template <class Char, class Unwanted>
std::pair<Size, Size> strip(Characters<Char> text, Side side, Unwanted unwanted) {
  Size start = 0, end = std::ssize(text);
  while (side != Side::Right && start < end && unwanted(text[start])) ++start;
  while (side != Side::Left && end > start && unwanted(text[end - 1])) --end;
  return {start, end};
}

// How much of the padding goes on the left of text that is put at `side`.
inline Size left_padding(Side side, Size padding, Size width) {
  return side == Side::Left ? 0 : side == Side::Right ? padding : padding / 2 + (padding & width & 1);
}

inline constexpr Size kLikelyParts = 12;

// For all the splits, a negative `limit` never counts down to zero, so it is no limit.
template <class Char, class IsSpace, class Part>
Result<Ref<List>> split_at_space(Thread& t, Characters<Char> text, Size limit, bool from_right, IsSpace is_space,
                                 Part part) {
  Ref<List> parts = TRY(List::make(t, kLikelyParts));
  Size start = 0, end = std::ssize(text);
  while (!from_right) {
    while (start < end && is_space(text[start])) ++start;
    if (start == end) return parts;
    Size stop = limit-- == 0 ? end : start + 1;
    while (stop < end && !is_space(text[stop])) ++stop;
    TRY(parts->append(t, TRY(part(std::exchange(start, stop), stop))));
  }
  while (true) {
    while (end > 0 && is_space(text[end - 1])) --end;
    if (end == 0) break;
    Size first = limit-- == 0 ? 0 : end - 1;
    while (first > 0 && !is_space(text[first - 1])) --first;
    TRY(parts->append(t, TRY(part(first, std::exchange(end, first)))));
  }
  std::reverse(parts->items, parts->items + parts->size);
  return parts;
}

template <class Char, class Part>
Result<Ref<List>> split_at(Thread& t, Characters<Char> text, Characters<Char> separator, Size limit, bool from_right,
                           Part part) {
  if (separator.empty()) return t.raise(exc::ValueError, "empty separator");
  Ref<List> parts = TRY(List::make(t, kLikelyParts));
  Size start = 0, end = std::ssize(text);
  for (; limit != 0; --limit) {
    Characters<Char> rest = text.subspan(start, end - start);
    size_t found = from_right              ? search::find_last(rest, separator)
                   : separator.size() == 1 ? search::find_char(rest, separator[0])
                                           : search::find(rest, separator);
    if (found == search::kNotFound) break;
    Size before = start + static_cast<Size>(found), after = before + std::ssize(separator);
    TRY(parts->append(
        t, TRY(from_right ? part(after, std::exchange(end, before)) : part(std::exchange(start, after), before))));
  }
  TRY(parts->append(t, TRY(part(start, end))));
  if (from_right) std::reverse(parts->items, parts->items + parts->size);
  return parts;
}

template <class Char, class IsBreak, class Part>
Result<Ref<List>> split_lines(Thread& t, Characters<Char> text, bool keep_ends, IsBreak is_break, Part part) {
  Ref<List> lines = TRY(List::make(t));
  for (Size start = 0, next = 0, size = std::ssize(text); start < size; start = next) {
    Size end = start;
    while (end < size && !is_break(text[end])) ++end;
    next = std::min(end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1), size);
    TRY(lines->append(t, TRY(part(start, keep_ends ? next : end))));
  }
  return lines;
}

// The size after `count` replacements; -1 if it overflows.
inline Size replaced_size(Size size, Size old_size, Size new_size, Size count) {
  Size growth = 0;
  if (__builtin_mul_overflow(count, new_size - old_size, &growth) || __builtin_add_overflow(size, growth, &size))
    return -1;
  return size;
}

// Writes `text` with its first `count` occurrences of `old` replaced. It has at least that many.
template <class Char>
void replace(Char* out, Characters<Char> text, Characters<Char> old, Characters<Char> replacement, size_t count) {
  if (old.size() == 1 && replacement.size() == 1 && count == search::count(text, old, SIZE_MAX)) {
    return search::substitute(out, text, old[0], replacement[0]);
  }
  auto write = [&](Characters<Char> run) {
    copy_bytes(out, run.data(), run.size_bytes());
    out += run.size();
  };
  for (size_t i = 0; i < count; ++i) {
    size_t kept = old.empty() ? i > 0 : old.size() == 1 ? search::find_char(text, old[0]) : search::find(text, old);
    write(text.first(kept));
    write(replacement);
    text = text.subspan(kept + old.size());
  }
  write(text);
}

template <class Char, class Builder>
void expand_tabs(Builder& out, Characters<Char> text, Size tab_size) {
  Size column = 0;
  for (char32_t c : text) {
    if (c != '\t') {
      out.append(c);
      column = c == '\n' || c == '\r' ? 0 : column + 1;
    } else if (tab_size > 0) {
      out.append_repeated(' ', tab_size - column % tab_size);
      column = 0;
    }
  }
}

// Fills `total` bytes with repetitions of the first `size`, doubling what is done each time.
inline void repeat_in_place(uint8_t* data, Size size, Size total) {
  if (size == 1 && total > 1) return std::fill_n(data + 1, total - 1, data[0]), void();
  for (; size > 0 && size < total; size *= 2) std::memcpy(data + size, data, std::min(size, total - size));
}

}  // namespace imugi::text
