#include "modules/sre/char_class.h"

#include <algorithm>
#include <cctype>

#include "base/ascii.h"
#include "base/unicode.h"

namespace imugi::sre {
namespace {

constexpr size_t kBitmapWords = 256 / 32;
constexpr size_t kBlockIndexWords = 256 / sizeof(Word);
constexpr size_t kMostPooledClasses = 256, kLongestPooledItem = 256;
constexpr size_t kMostMembersTriedInTurn = 32;

char32_t locale_lower(char32_t c) { return c < 256 ? std::tolower(c) : c; }
char32_t locale_upper(char32_t c) { return c < 256 ? std::toupper(c) : c; }

bool bitmap_has(const Word* bitmap, char32_t bit) { return bitmap[bit / 32] >> (bit % 32) & 1; }
Category category_of(Word code) { return Category{code & ~1u}; }

// The length of the set member at `member`, or zero if there is no such member. Reads two words at most.
size_t member_length(const Word* member) {
  switch (Code{member[0]}) {
    case Code::Negate: return 1;
    case Code::Literal: return 2;
    case Code::Category: return member[1] < kCategoryCount ? 2 : 0;
    case Code::Range:
    case Code::RangeUnicodeIgnore: return 3;
    case Code::Charset: return 1 + kBitmapWords;
    case Code::BigCharset: return 2 + kBlockIndexWords + member[1] * kBitmapWords;
    default: return 0;
  }
}

const uint8_t* block_index(const Word* big_charset) { return reinterpret_cast<const uint8_t*>(big_charset + 2); }

bool is_range(const Word* member) {
  Code code{member[0]};
  return code == Code::Literal || code == Code::Range || code == Code::RangeUnicodeIgnore;
}

// The library writes a negation only at the start, and few members that are not ranges. A long set has to be like that.
bool is_valid_set(std::span<const Word> set) {
  size_t members = 0, others = 0;
  bool has_late_negation = false;
  for (; set.size() > 1; set = set.subspan(member_length(set.data()))) {
    size_t length = member_length(set.data());
    if (length == 0 || length >= set.size()) return false;
    has_late_negation |= members++ > 0 && Code{set[0]} == Code::Negate;
    others += is_range(set.data()) ? 0 : 1;
    if (Code{set[0]} != Code::BigCharset) continue;
    for (int block = 0; block < 256; ++block) {
      if (block_index(set.data())[block] >= set[1]) return false;
    }
  }
  if (members > kMostMembersTriedInTurn && (has_late_negation || others > kMostMembersTriedInTurn)) return false;
  return Code{set[0]} == Code::Failure;
}

bool member_contains(const Word* member, char32_t c) {
  auto in_range = [&](char32_t candidate) { return member[1] <= candidate && candidate <= member[2]; };
  switch (Code{member[0]}) {
    case Code::Literal: return c == member[1];
    case Code::Category: return in_category(category_of(member[1]), c) != (member[1] & 1);
    case Code::Range: return in_range(c);
    case Code::RangeUnicodeIgnore: return in_range(c) || in_range(unicode::to_upper(c));
    case Code::Charset: return c < 256 && bitmap_has(member + 1, c);
    case Code::BigCharset:
      return c < 0x10000 && bitmap_has(member + 2 + kBlockIndexWords, block_index(member)[c >> 8] * 256 + (c & 255));
    default: return false;
  }
}

bool set_contains(const Word* member, char32_t c) {
  bool negated = false;
  for (; Code{*member} != Code::Failure; member += member_length(member)) {
    if (Code{*member} == Code::Negate) negated = !negated;
    if (member_contains(member, c)) return !negated;
  }
  return negated;
}

template <class Predicate>
bool any_member(const Word* member, Predicate predicate) {
  for (; Code{*member} != Code::Failure; member += member_length(member)) {
    if (predicate(member)) return true;
  }
  return false;
}

bool member_may_be_wide(const Word* member) {
  Code code{member[0]};
  return !(code == Code::Charset || (code == Code::Literal && member[1] < 256) ||
           (code == Code::Range && member[2] < 256));
}

bool member_uses_locale(const Word* member) {
  return Code{member[0]} == Code::Category && category_of(member[1]) == Category::LocaleWord;
}

void sort_and_merge(std::vector<std::pair<Word, Word>>& ranges) {
  std::sort(ranges.begin(), ranges.end());
  size_t kept = 0;
  for (auto [first, last] : ranges) {
    if (kept > 0 && first <= ranges[kept - 1].second) {
      ranges[kept - 1].second = std::max(ranges[kept - 1].second, last);
    } else if (first <= last) {
      ranges[kept++] = {first, last};
    }
  }
  ranges.resize(kept);
}

bool ranges_contain(std::span<const std::pair<Word, Word>> ranges, char32_t c) {
  auto found = std::partition_point(ranges.begin(), ranges.end(), [&](const auto& range) { return range.second < c; });
  return found != ranges.end() && found->first <= c;
}

bool is_set(Code code) {
  return code == Code::In || code == Code::InIgnore || code == Code::InLocaleIgnore || code == Code::InUnicodeIgnore;
}

}  // namespace

bool in_category(Category category, char32_t c) {
  switch (category) {
    case Category::Digit: return ascii::is_digit(c);
    case Category::Space: return ascii::is_space(c);
    case Category::WordCharacter: return ascii::is_alnum(c) || c == '_';
    case Category::LineBreak: return c == '\n';
    case Category::LocaleWord: return (c < 256 && std::isalnum(c)) || c == '_';
    case Category::UnicodeDigit: return unicode::is_decimal(c);
    case Category::UnicodeSpace: return unicode::is_space(c);
    case Category::UnicodeWord: return unicode::is_alnum(c) || c == '_';
    case Category::UnicodeLineBreak: return unicode::is_line_break(c);
  }
  return false;
}

char32_t fold_for_reference(Code code, char32_t c) {
  switch (code) {
    case Code::GroupRefIgnore: return ascii::to_lower(c);
    case Code::GroupRefLocaleIgnore: return locale_lower(c);
    case Code::GroupRefUnicodeIgnore: return unicode::to_lower(c);
    default: return c;
  }
}

size_t CharClass::measure(std::span<const Word> code) {
  if (code.empty()) return 0;
  if (is_set(Code{code[0]})) {
    bool fits = code.size() > 2 && code[1] >= 2 && code[1] < code.size();
    return fits && is_valid_set(code.subspan(2, code[1] - 1)) ? size_t{code[1]} + 1 : 0;
  }
  switch (Code{code[0]}) {
    case Code::Any:
    case Code::AnyAll: return 1;
    case Code::Literal:
    case Code::NotLiteral:
    case Code::LiteralIgnore:
    case Code::NotLiteralIgnore:
    case Code::LiteralLocaleIgnore:
    case Code::NotLiteralLocaleIgnore:
    case Code::LiteralUnicodeIgnore:
    case Code::NotLiteralUnicodeIgnore: return code.size() >= 2 ? 2 : 0;
    default: return 0;
  }
}

CharClass::CharClass(std::span<const Word> item) : item_(item.begin(), item.end()) {
  Code code{item[0]};
  size_t members = 0;
  if (is_set(code) && any_member(&item[2], [&](const Word*) { return ++members > kMostMembersTriedInTurn; }))
    move_ranges_out();
  if (code == Code::InLocaleIgnore || code == Code::LiteralLocaleIgnore || code == Code::NotLiteralLocaleIgnore ||
      (is_set(code) && any_member(&item[2], member_uses_locale))) {
    table_size_ = 0;
  }
  if (code == Code::Literal || code == Code::LiteralIgnore) may_contain_wide_ = item[1] > 255;
  if (code == Code::In || code == Code::InIgnore) may_contain_wide_ = any_member(&item[2], member_may_be_wide);
  if (table_size_ == 0) return;
  if (!is_set(code)) {
    // All characters but one, and its capital, are alike to a literal or a dot.
    char32_t odd_one = item.size() > 1 ? item[1] : '\n';
    std::fill_n(table_, table_size_, interpret(odd_one == 0 || odd_one == ' ' ? 1 : 0));
    for (char32_t c : {odd_one, static_cast<char32_t>(odd_one - ('a' - 'A'))}) {
      if (c < table_size_) table_[c] = interpret(c);
    }
    return;
  }
  // The first member that has a character decides, as in set_contains(), so a negation flips only the undecided ones.
  bool negated = false, is_decided[256] = {};
  for (const Word* member = &item[2]; Code{*member} != Code::Failure; member += member_length(member)) {
    Code kind{*member};
    negated ^= kind == Code::Negate;
    bool is_span = kind == Code::Literal || kind == Code::Range;
    Word last = is_span ? member[kind == Code::Range ? 2 : 1] : table_size_;
    for (char32_t c = is_span ? member[1] : 0; c <= last && c < table_size_; ++c) {
      if (is_decided[c] || !member_contains(member, c)) continue;
      is_decided[c] = true;
      table_[c] = !negated;
    }
  }
  for (char32_t c = 0; c < table_size_; ++c) table_[c] = is_decided[c] ? table_[c] : negated;
  if (code == Code::In) return;
  for (char32_t c = 'A'; c < table_size_; ++c)
    table_[c] = table_[code == Code::InIgnore ? ascii::to_lower(c) : unicode::to_lower(c)];
}

void CharClass::move_ranges_out() {
  std::vector<Word> rest(item_.begin(), item_.begin() + 2);
  for (const Word* member = &item_[2]; Code{*member} != Code::Failure; member += member_length(member)) {
    if (!is_range(member)) {
      rest.insert(rest.end(), member, member + member_length(member));
      continue;
    }
    ranges_.emplace_back(member[1], member[Code{*member} == Code::Literal ? 1 : 2]);
    if (Code{*member} == Code::RangeUnicodeIgnore) capital_ranges_.push_back(ranges_.back());
  }
  rest.push_back(static_cast<Word>(Code::Failure));
  item_ = std::move(rest);
  sort_and_merge(ranges_);
  sort_and_merge(capital_ranges_);
}

bool CharClass::is_in_set(char32_t c) const {
  const Word* members = item_.data() + 2;
  if (!ranges_.empty() && (ranges_contain(ranges_, c) ||
                           (!capital_ranges_.empty() && ranges_contain(capital_ranges_, unicode::to_upper(c))))) {
    return Code{*members} != Code::Negate;
  }
  return set_contains(members, c);
}

std::optional<char32_t> CharClass::sole_exception() const {
  if (Code{item_[0]} == Code::Any) return '\n';
  if (Code{item_[0]} == Code::NotLiteral) return item_[1];
  return std::nullopt;
}

bool CharClass::interpret(char32_t c) const {
  const Word* item = item_.data();
  auto equal_in_locale = [&] { return c == item[1] || locale_lower(c) == item[1] || locale_upper(c) == item[1]; };
  switch (Code{item[0]}) {
    case Code::Any: return c != '\n';
    case Code::Literal: return c == item[1];
    case Code::NotLiteral: return c != item[1];
    case Code::LiteralIgnore: return ascii::to_lower(c) == item[1];
    case Code::NotLiteralIgnore: return ascii::to_lower(c) != item[1];
    case Code::LiteralUnicodeIgnore: return unicode::to_lower(c) == item[1];
    case Code::NotLiteralUnicodeIgnore: return unicode::to_lower(c) != item[1];
    case Code::LiteralLocaleIgnore: return equal_in_locale();
    case Code::NotLiteralLocaleIgnore: return !equal_in_locale();
    case Code::In: return is_in_set(c);
    case Code::InIgnore: return is_in_set(ascii::to_lower(c));
    case Code::InUnicodeIgnore: return is_in_set(unicode::to_lower(c));
    case Code::InLocaleIgnore: return is_in_set(locale_lower(c)) || is_in_set(locale_upper(c));
    default: return true;
  }
}

std::shared_ptr<const CharClass> ClassPool::class_for(std::span<const Word> item) {
  if (item.size() > kLongestPooledItem) return std::make_shared<CharClass>(item);
  if (classes_.size() == kMostPooledClasses) classes_.clear();
  auto& pooled = classes_[{item.begin(), item.end()}];
  if (!pooled) pooled = std::make_shared<CharClass>(item);
  return pooled;
}

}  // namespace imugi::sre
