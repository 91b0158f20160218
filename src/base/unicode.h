// The Unicode 14.0 character database, as Python 3.11 sees it.
//
// The tables are generated at build time by tools/unicode. Every function accepts any code point up to
// kMaxCodePoint, surrogates included.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace imugi::unicode {

inline constexpr char32_t kMaxCodePoint = 0x10FFFF;
inline constexpr std::string_view kVersion = "14.0.0";

enum Flag : uint16_t {
  kAlpha = 1 << 0,
  kDecimal = 1 << 1,
  kDigit = 1 << 2,
  kNumeric = 1 << 3,
  kLower = 1 << 4,
  kUpper = 1 << 5,
  kTitle = 1 << 6,
  kSpace = 1 << 7,
  kLineBreak = 1 << 8,
  kPrintable = 1 << 9,
  kXidStart = 1 << 10,
  kXidContinue = 1 << 11,
  kCased = 1 << 12,
  kCaseIgnorable = 1 << 13,
  kMirrored = 1 << 14,
  kSpecialCase = 1 << 15,  // Some full mapping differs from the simple one.
};

enum class Case : uint8_t { Lower, Upper, Title, Fold };

// What is shared by all code points with the same properties.
struct Record {
  int32_t case_offsets[4];  // Indexed by Case: the distance to the first character of the mapping.
  uint16_t flags;
  uint8_t digit;
  uint8_t numeric;  // An index into the table of numeric values.
  uint8_t combining;
  char category[3];
  char bidirectional[4];
  char east_asian_width[3];
};

namespace tables {
inline constexpr unsigned kBlockShift = 7;
extern const uint16_t kLatin1Flags[256];
extern const uint16_t kBlocks[];
extern const uint16_t kRecordIndexes[];
extern const Record kRecords[];
}  // namespace tables

inline const Record& record(char32_t c) {
  using namespace tables;
  return kRecords[kRecordIndexes[(kBlocks[c >> kBlockShift] << kBlockShift) + (c & ((1 << kBlockShift) - 1))]];
}

// Whether `c` has any of the flags in `mask`.
inline bool has(char32_t c, unsigned mask) { return (c < 256 ? tables::kLatin1Flags[c] : record(c).flags) & mask; }

inline bool is_alpha(char32_t c) { return has(c, kAlpha); }
inline bool is_alnum(char32_t c) { return has(c, kAlpha | kDecimal | kDigit | kNumeric); }
inline bool is_decimal(char32_t c) { return has(c, kDecimal); }
inline bool is_digit(char32_t c) { return has(c, kDigit); }
inline bool is_numeric(char32_t c) { return has(c, kNumeric); }
inline bool is_lower(char32_t c) { return has(c, kLower); }
inline bool is_upper(char32_t c) { return has(c, kUpper); }
inline bool is_space(char32_t c) { return has(c, kSpace); }
inline bool is_line_break(char32_t c) { return has(c, kLineBreak); }
inline bool is_printable(char32_t c) { return has(c, kPrintable); }
inline bool is_xid_start(char32_t c) { return has(c, kXidStart); }  // Not true of '_'.
inline bool is_xid_continue(char32_t c) { return has(c, kXidContinue); }
inline bool is_cased(char32_t c) { return has(c, kCased); }
inline bool is_case_ignorable(char32_t c) { return has(c, kCaseIgnorable); }

constexpr bool is_surrogate(char32_t c) { return c >= 0xD800 && c <= 0xDFFF; }
constexpr bool is_high_surrogate(char32_t c) { return c >= 0xD800 && c <= 0xDBFF; }
constexpr bool is_low_surrogate(char32_t c) { return c >= 0xDC00 && c <= 0xDFFF; }
constexpr char32_t high_surrogate(char32_t c) { return 0xD800 + ((c - 0x10000) >> 10); }
constexpr char32_t low_surrogate(char32_t c) { return 0xDC00 + (c & 0x3FF); }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

// These two return -1 for a character without such a value.
inline int decimal_value(char32_t c) { return is_decimal(c) ? record(c).digit : -1; }
inline int digit_value(char32_t c) { return is_digit(c) ? record(c).digit : -1; }
std::optional<double> numeric_value(char32_t c);

// One-to-one mappings, as regular expressions use: the first character of the full mapping.
inline char32_t to_case(char32_t c, Case target) { return c + record(c).case_offsets[static_cast<int>(target)]; }
inline char32_t to_lower(char32_t c) { return to_case(c, Case::Lower); }
inline char32_t to_upper(char32_t c) { return to_case(c, Case::Upper); }

// Writes the full mapping of `c` and returns its length, from 1 to kMaxCaseLength.
inline constexpr size_t kMaxCaseLength = 3;
size_t to_full_case(char32_t c, Case target, char32_t* out);

// The decomposition field of UnicodeData.txt, such as "<compat> 0020 0308".
std::string decomposition(char32_t c);

enum class Form : uint8_t { NFC, NFD, NFKC, NFKD };
std::u32string normalize(Form form, std::u32string_view text);

// Empty for a character without a name.
std::string name(char32_t c);
// Finds a character by its name or an alias. Letter case matters only in computed names, as in CPython.
std::optional<char32_t> lookup(std::string_view name);
// Empty unless `name` is that of a named sequence.
std::u32string lookup_sequence(std::string_view name);

// Python also offers the database of Unicode 3.2, on which IDNA is defined.
bool assigned_in_3_2(char32_t c);

}  // namespace imugi::unicode
