#include "base/unicode.h"

#include <algorithm>

namespace imugi::unicode {
namespace tables {

struct SpecialCase {
  char32_t code;
  char32_t mappings[4][kMaxCaseLength];  // Indexed by Case, and padded with zeros.
};

#include "base/unicode_properties.inc"

}  // namespace tables

std::optional<double> numeric_value(char32_t c) {
  if (!is_numeric(c)) return std::nullopt;
  return tables::kNumericValues[record(c).numeric];
}

size_t to_full_case(char32_t c, Case target, char32_t* out) {
  if (!(record(c).flags & kSpecialCase)) {
    *out = to_case(c, target);
    return 1;
  }
  const auto* special = std::partition_point(std::begin(tables::kSpecialCases), std::end(tables::kSpecialCases),
                                             [&](const tables::SpecialCase& row) { return row.code < c; });
  const char32_t* mapping = special->mappings[static_cast<int>(target)];
  return std::copy(mapping, std::find(mapping, mapping + kMaxCaseLength, 0), out) - out;
}

bool assigned_in_3_2(char32_t c) {
  // The table lists where assigned runs start and end, alternately.
  const auto& edges = tables::kVersion32Edges;
  return (std::upper_bound(std::begin(edges), std::end(edges), c) - edges) % 2 == 1;
}

}  // namespace imugi::unicode
