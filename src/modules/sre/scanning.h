// The matcher's view of the text: the tests and tight loops that involve no choice.
#pragma once

#include <algorithm>
#include <cstring>

#include "modules/sre/matcher.h"

namespace imugi::sre {

template <class Char>
struct Scanner {
  const Char* text;
  Position end;

  size_t symbol(Position at) const { return at < end ? std::min<size_t>(text[at], kWideSymbol) : kEndSymbol; }

  // The first `wanted` from `at` on, or else `limit`.
  Position find(char32_t wanted, Position at, Position limit) const {
    if constexpr (sizeof(Char) == 1) {
      const void* found = wanted < 256 && at < limit ? std::memchr(text + at, wanted, limit - at) : nullptr;
      return found ? static_cast<const Char*>(found) - text : limit;
    } else {
      while (at < limit && text[at] != wanted) ++at;
      return at;
    }
  }

  // The end of the run of characters in `char_class` that starts at `at`, no later than `limit`.
  [[gnu::always_inline]] Position skip(const CharClass& char_class, Position at, Position limit) const {
    const bool* table = char_class.table();
    if (sizeof(Char) == 1 && table != nullptr) {
      // Most runs are short, and not worth a call.
      for (Position brief = std::min(limit, at + 16); at < brief; ++at) {
        if (!table[text[at]]) return at;
      }
    }
    return at < limit ? skip_long(char_class, at, limit) : at;
  }

  [[gnu::noinline]] Position skip_long(const CharClass& char_class, Position at, Position limit) const {
    if (char_class.contains_everything()) return limit;
    if (auto exception = char_class.sole_exception()) return find(*exception, at, limit);
    while (at < limit && char_class.contains(text[at])) ++at;
    return at;
  }

  // The first position from `at` to `last` where a match could start; beyond `last` if there is none.
  Position next_start(const Program& program, Position at, Position last) const {
    if (program.sole_start >= 0) {
      at = find(program.sole_start, at, end);
      return at < end ? at : last + 1;
    }
    while (at < end && !program.can_start_with[std::min<size_t>(text[at], kWideSymbol)]) ++at;
    return at < end || program.can_start_with[kEndSymbol] ? at : last + 1;
  }

  bool has_string(const Word* literals, Position length, Position at) const {
    if (end - at < length) return false;
    for (Position i = 0; i < length; ++i) {
      if (text[at + i] != literals[i]) return false;
    }
    return true;
  }

  bool repeats(Code comparison, Position original, Position length, Position at) const {
    if (end - at < length) return false;
    for (Position i = 0; i < length; ++i) {
      Char a = text[original + i], b = text[at + i];
      if (a != b && fold_for_reference(comparison, a) != fold_for_reference(comparison, b)) return false;
    }
    return true;
  }

  // An empty text has neither boundaries nor non-boundaries.
  bool is_boundary(Category word, Position at, bool wanted) const {
    bool before = at > 0 && in_category(word, text[at - 1]);
    bool after = at < end && in_category(word, text[at]);
    return end > 0 && (before != after) == wanted;
  }

  bool is_at(Anchor anchor, Position at) const {
    switch (anchor) {
      case Anchor::Beginning:
      case Anchor::BeginningOfString: return at == 0;
      case Anchor::BeginningOfLine: return at == 0 || text[at - 1] == '\n';
      case Anchor::End: return at == end || (at + 1 == end && text[at] == '\n');
      case Anchor::EndOfLine: return at == end || (at < end && text[at] == '\n');
      case Anchor::EndOfString: return at == end;
      case Anchor::Boundary: return is_boundary(Category::WordCharacter, at, true);
      case Anchor::NonBoundary: return is_boundary(Category::WordCharacter, at, false);
      case Anchor::LocaleBoundary: return is_boundary(Category::LocaleWord, at, true);
      case Anchor::LocaleNonBoundary: return is_boundary(Category::LocaleWord, at, false);
      case Anchor::UnicodeBoundary: return is_boundary(Category::UnicodeWord, at, true);
      case Anchor::UnicodeNonBoundary: return is_boundary(Category::UnicodeWord, at, false);
    }
    return false;
  }
};

}  // namespace imugi::sre
