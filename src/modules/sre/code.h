// The code that the standard library's re._compiler emits. The numbering is particular to Python 3.11.
#pragma once

#include <cstdint>

namespace imugi::sre {

using Word = uint32_t;

inline constexpr int kMagic = 20220615;
inline constexpr Word kMaxRepeat = UINT32_MAX;  // As an upper bound: unlimited.
inline constexpr Word kMaxGroups = INT32_MAX / 2;

// clang-format off
enum class Code : Word {
  Failure, Success, Any, AnyAll, Assert, AssertNot, At, Branch, Category, Charset, BigCharset,
  GroupRef, GroupRefExists, In, Info, Jump, Literal, Mark, MaxUntil, MinUntil, NotLiteral, Negate, Range,
  Repeat, RepeatOne, Subpattern, MinRepeatOne, AtomicGroup, PossessiveRepeat, PossessiveRepeatOne,
  GroupRefIgnore, InIgnore, LiteralIgnore, NotLiteralIgnore,
  GroupRefLocaleIgnore, InLocaleIgnore, LiteralLocaleIgnore, NotLiteralLocaleIgnore,
  GroupRefUnicodeIgnore, InUnicodeIgnore, LiteralUnicodeIgnore, NotLiteralUnicodeIgnore, RangeUnicodeIgnore,
};

enum class Anchor : Word {
  Beginning, BeginningOfLine, BeginningOfString, Boundary, NonBoundary, End, EndOfLine, EndOfString,
  LocaleBoundary, LocaleNonBoundary, UnicodeBoundary, UnicodeNonBoundary,
};

// The code after each of these is its negation.
enum class Category : Word {
  Digit = 0, Space = 2, WordCharacter = 4, LineBreak = 6, LocaleWord = 8,
  UnicodeDigit = 10, UnicodeSpace = 12, UnicodeWord = 14, UnicodeLineBreak = 16,
};
// clang-format on

inline constexpr Word kAnchorCount = 12;
inline constexpr Word kCategoryCount = 18;

}  // namespace imugi::sre
