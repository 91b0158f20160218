// The sign, grouping and padding of a number whose digits are already written.
#pragma once

#include <climits>
#include <clocale>
#include <numeric>

#include "base/utf8.h"
#include "types/format/format.h"

namespace imugi {

// How a number's digits are punctuated.
struct Punctuation {
  std::string_view point = ".";
  std::string_view separator;
  std::string_view groups;  // Their sizes from the right. The last repeats, unless it is CHAR_MAX.

  explicit Punctuation(const FormatSpec& spec) {
    if (spec.type == 'n') {
      const std::lconv* locale = std::localeconv();
      point = locale->decimal_point, separator = locale->thousands_sep, groups = locale->grouping;
    } else if (spec.grouping != 0) {
      separator = spec.grouping == ',' ? "," : "_";
      groups = spec.type == 'b' || spec.type == 'o' || spec.type == 'x' || spec.type == 'X' ? "\4" : "\3";
    }
  }

  Size separator_count(Size digit_count) const {
    Size count = 0;
    for (char size : groups) {
      if (size == CHAR_MAX || digit_count <= size) return count;
      digit_count -= size, ++count;
    }
    return groups.empty() ? 0 : count + (digit_count - 1) / groups.back();
  }

  // How many digits the rightmost `count` groups hold.
  Size digits_in_groups(Size count) const {
    Size listed = std::min(count, std::ssize(groups));
    return std::accumulate(groups.begin(), groups.begin() + listed, Size{0}) + (count - listed) * groups.back();
  }

  Size grouped_length(Size digit_count) const {
    return digit_count + separator_count(digit_count) * static_cast<Size>(utf8::length(separator));
  }
};

// [sign][prefix][whole][point][rest]
struct NumberParts {
  bool negative = false;
  std::string_view prefix, whole;
  bool has_point = false;
  std::string_view rest;  // UTF-8.
  std::string_view suffix;
};

void append_number(StrBuilder& out, const FormatSpec& spec, const NumberParts& number, const Punctuation& punctuation);

}  // namespace imugi
