// Character names. Listed names are runs of word numbers; those of syllables and ideographs are computed.

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "base/ascii.h"
#include "base/hangul.h"
#include "base/unicode.h"

namespace imugi::unicode {
namespace {

#include "base/unicode_names.inc"

constexpr std::string_view kSyllablePrefix = "HANGUL SYLLABLE ";
constexpr std::string_view kIdeographPrefix = "CJK UNIFIED IDEOGRAPH-";
constexpr char kLeadNames[hangul::kLeads][3] = {"G",  "GG", "N", "D",  "DD", "R", "M", "B", "BB", "S",
                                                "SS", "",   "J", "JJ", "C",  "K", "T", "P", "H"};
constexpr char kVowelNames[hangul::kVowels][4] = {"A",  "AE", "YA", "YAE", "EO", "E",  "YEO", "YE", "O",  "WA", "WAE",
                                                  "OE", "YO", "U",  "WEO", "WE", "WI", "YU",  "EU", "YI", "I"};
constexpr char kTailNames[hangul::kTails][3] = {"",   "G",  "GG", "GS", "N",  "NJ", "NH", "D", "L",  "LG",
                                                "LM", "LB", "LS", "LT", "LP", "LH", "M",  "B", "BS", "S",
                                                "SS", "NG", "J",  "C",  "K",  "T",  "P",  "H"};

std::string syllable_name(char32_t c) {
  return std::string(kLeadNames[hangul::lead(c)]) + kVowelNames[hangul::vowel(c)] + kTailNames[hangul::tail(c)];
}

bool is_unified_ideograph(char32_t c) {
  bool in_block = (c >= 0x3400 && c <= 0x9FFF) || (c >= 0x20000 && c < 0x2F800) || (c >= 0x30000 && c < 0x40000);
  return in_block && is_alpha(c);
}

std::string listed_name(size_t number) {
  std::string text;
  for (size_t i = kNameStarts[number]; i < kNameStarts[number + 1]; ++i) {
    if (!text.empty()) text += ' ';
    text.append(kWordText + kWordStarts[kNameWords[i]], kWordText + kWordStarts[kNameWords[i] + 1]);
  }
  return text;
}

// Beyond kMaxCodePoint, the result locates a named sequence.
std::optional<char32_t> find_listed(std::string_view name) {
  std::string wanted(name);
  for (char& letter : wanted) letter = ascii::to_upper(letter);
  const auto* found = std::partition_point(std::begin(kAlphabeticalNames), std::end(kAlphabeticalNames),
                                           [&](size_t number) { return listed_name(number) < wanted; });
  if (found == std::end(kAlphabeticalNames) || listed_name(*found) != wanted) return std::nullopt;
  return kNameCodes[*found];
}

std::optional<char32_t> find_syllable(std::string_view name) {
  using namespace hangul;
  for (char32_t open = kFirstSyllable; is_syllable(open); open += kTails) {
    if (!name.starts_with(syllable_name(open))) continue;
    for (char32_t c = open; c < open + kTails; ++c) {
      if (syllable_name(c) == name) return c;
    }
  }
  return std::nullopt;
}

std::optional<char32_t> find_ideograph(std::string_view hex) {
  if ((hex.size() != 4 && hex.size() != 5) || hex.find_first_not_of("0123456789ABCDEF") != hex.npos) return {};
  uint32_t c = 0;
  std::from_chars(hex.data(), hex.data() + hex.size(), c, 16);
  return is_unified_ideograph(c) ? std::optional<char32_t>(c) : std::nullopt;
}

}  // namespace

std::string name(char32_t c) {
  if (hangul::is_syllable(c)) return std::string(kSyllablePrefix) + syllable_name(c);
  if (is_unified_ideograph(c)) {
    char hex[12];
    std::snprintf(hex, sizeof hex, "%X", c);
    return std::string(kIdeographPrefix) + hex;
  }
  const char32_t* end = kNameCodes + kCharacterNameCount;
  const char32_t* found = std::lower_bound(kNameCodes, end, c);
  return found != end && *found == c ? listed_name(found - kNameCodes) : std::string();
}

std::optional<char32_t> lookup(std::string_view name) {
  if (name.starts_with(kSyllablePrefix)) return find_syllable(name.substr(kSyllablePrefix.size()));
  if (name.starts_with(kIdeographPrefix)) return find_ideograph(name.substr(kIdeographPrefix.size()));
  auto code = find_listed(name);
  return code > kMaxCodePoint ? std::nullopt : code;
}

std::u32string lookup_sequence(std::string_view name) {
  auto code = find_listed(name);
  return code > kMaxCodePoint ? kSequences + (*code - kMaxCodePoint - 1) : U"";
}

}  // namespace imugi::unicode
