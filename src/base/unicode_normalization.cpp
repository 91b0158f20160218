// The normal forms of Unicode Standard Annex 15: decompose, order the combining marks, then perhaps recompose.

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "base/hangul.h"
#include "base/unicode.h"

namespace imugi::unicode {
namespace {

struct Decomposition {
  char32_t code;
  uint16_t start;  // In kDecompositionParts.
  uint8_t size;
  uint8_t tag;  // Zero for a canonical decomposition.
};

struct Composition {
  char32_t first, second, composite;
};

#include "base/unicode_normalization.inc"

const Decomposition* find_decomposition(char32_t c) {
  if (c < kDecompositions[0].code) return nullptr;
  const auto* found = std::partition_point(std::begin(kDecompositions), std::end(kDecompositions),
                                           [&](const Decomposition& row) { return row.code < c; });
  return found != std::end(kDecompositions) && found->code == c ? found : nullptr;
}

std::u32string_view parts_of(const Decomposition& row) { return {kDecompositionParts + row.start, row.size}; }
int combining_class(char32_t c) { return record(c).combining; }

void decompose(char32_t c, bool compatibility, std::u32string& out) {
  if (hangul::is_syllable(c)) {
    out += {hangul::kFirstLead + hangul::lead(c), hangul::kFirstVowel + hangul::vowel(c)};
    if (hangul::tail(c) != 0) out += hangul::kNoTail + hangul::tail(c);
  } else if (const auto* found = find_decomposition(c); found && (compatibility || found->tag == 0)) {
    for (char32_t part : parts_of(*found)) decompose(part, compatibility, out);
  } else {
    out += c;
  }
}

void order_marks(std::u32string& text) {
  for (auto first = text.begin(); first != text.end();) {
    first = std::find_if(first, text.end(), combining_class);
    auto last = std::find_if_not(first, text.end(), combining_class);
    if (last - first > 1) {
      std::stable_sort(first, last, [](char32_t a, char32_t b) { return combining_class(a) < combining_class(b); });
    }
    first = last;
  }
}

std::optional<char32_t> compose_pair(char32_t first, char32_t second) {
  using namespace hangul;
  if (first - kFirstLead < kLeads && second - kFirstVowel < kVowels) {
    return kFirstSyllable + ((first - kFirstLead) * kVowels + (second - kFirstVowel)) * kTails;
  }
  if (is_syllable(first) && tail(first) == 0 && second > kNoTail && second < kNoTail + kTails) {
    return first + (second - kNoTail);
  }
  const auto* found = std::partition_point(std::begin(kCompositions), std::end(kCompositions), [&](const auto& row) {
    return std::tie(row.first, row.second) < std::tie(first, second);
  });
  if (found == std::end(kCompositions) || found->first != first || found->second != second) return std::nullopt;
  return found->composite;
}

void compose(std::u32string& text) {
  size_t size = 0;
  char32_t* starter = nullptr;
  for (char32_t c : text) {
    bool reaches_starter =
        starter && (starter == &text[size - 1] || combining_class(text[size - 1]) < combining_class(c));
    if (auto composite = reaches_starter ? compose_pair(*starter, c) : std::nullopt) {
      *starter = *composite;
      continue;
    }
    if (combining_class(c) == 0) starter = &text[size];
    text[size++] = c;
  }
  text.resize(size);
}

}  // namespace

std::string decomposition(char32_t c) {
  const Decomposition* found = find_decomposition(c);
  if (!found) return {};
  std::string text = kDecompositionTags[found->tag];
  for (char32_t part : parts_of(*found)) {
    char hex[12];
    std::snprintf(hex, sizeof hex, text.empty() ? "%04X" : " %04X", part);
    text += hex;
  }
  return text;
}

std::u32string normalize(Form form, std::u32string_view text) {
  std::u32string result;
  result.reserve(text.size());
  for (char32_t c : text) decompose(c, form == Form::NFKC || form == Form::NFKD, result);
  order_marks(result);
  if (form == Form::NFC || form == Form::NFKC) compose(result);
  return result;
}

}  // namespace imugi::unicode
