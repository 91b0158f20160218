// Character classes: every piece of code that matches exactly one character, from `.` to `(?i:[^\w-])`.
//
// The answers for the first 256 characters are worked out once. Only wider characters, and classes that depend on the
// current locale, interpret the code while matching. That takes a bounded time, since the matcher charges nothing for
// it: the ranges of a long set are sorted and searched.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "modules/sre/code.h"

namespace imugi::sre {

class CharClass {
 public:
  // The length of the one-character item at the start of `code`; zero if it is malformed or something else.
  static size_t measure(std::span<const Word> code);
  // `item` must have been measured.
  explicit CharClass(std::span<const Word> item);

  bool contains(char32_t c) const { return c < table_size_ ? table_[c] : interpret(c); }

  // Null if the class depends on the locale.
  const bool* table() const { return table_size_ ? table_ : nullptr; }
  bool may_contain_wide() const { return may_contain_wide_; }
  bool contains_everything() const { return Code{item_[0]} == Code::AnyAll; }
  // For a class such as `.` or `[^"]`, the one character that it lacks.
  std::optional<char32_t> sole_exception() const;

 private:
  using Ranges = std::vector<std::pair<Word, Word>>;  // First and last characters; sorted, and apart.

  bool interpret(char32_t c) const;
  bool is_in_set(char32_t c) const;
  void move_ranges_out();

  std::vector<Word> item_;
  Ranges ranges_, capital_ranges_;  // The second also hold a character whose capital they hold.
  char32_t table_size_ = 256;
  bool may_contain_wide_ = true;
  bool table_[256] = {};
};

// The classes of recent patterns. A table is large and slow to fill, and most patterns use the same few.
class ClassPool {
 public:
  std::shared_ptr<const CharClass> class_for(std::span<const Word> item);

 private:
  std::map<std::vector<Word>, std::shared_ptr<const CharClass>> classes_;
};

bool in_category(Category category, char32_t c);

// How the back reference `code` sees `c` when it compares characters.
char32_t fold_for_reference(Code code, char32_t c);

}  // namespace imugi::sre
