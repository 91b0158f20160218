// The methods of str that classify characters or change their case.

#include <algorithm>

#include "base/ascii.h"
#include "base/unicode.h"
#include "bind/bind.h"
#include "object/characters.h"
#include "object/str_builder.h"
#include "types/str/methods.h"

namespace imugi {
namespace {

using unicode::Case;

// A capital sigma at the end of a word has its own lower case.
bool ends_word(Str& text, Size index) {
  auto cased_neighbour = [&](Size step) {
    Size i = index + step;
    while (i >= 0 && i < text.size && unicode::is_case_ignorable(text[i])) i += step;
    return i >= 0 && i < text.size && unicode::is_cased(text[i]);
  };
  return cased_neighbour(-1) && !cased_neighbour(1);
}

// `target_at(index)` gives the case for each character, or nothing to keep it.
template <class TargetAt>
Result<Ref<Str>> change_case(Thread& t, Str& self, TargetAt target_at) {
  StrBuilder out(t);
  for (Size i = 0; i < self.size; ++i) {
    char32_t c = self[i];
    std::optional<Case> target = target_at(i);
    if (!target) {
      out.append(c);
    } else if (c < 0x80) {
      out.append(target == Case::Upper || target == Case::Title ? ascii::to_upper(c) : ascii::to_lower(c));
    } else if (c == U'Σ' && target == Case::Lower && ends_word(self, i)) {
      out.append(U'ς');
    } else if (!unicode::has(c, unicode::kSpecialCase)) {
      out.append(unicode::to_case(c, *target));
    } else {
      char32_t mapped[unicode::kMaxCaseLength];
      for (char32_t part : std::span(mapped, unicode::to_full_case(c, *target, mapped))) out.append(part);
    }
  }
  return out.finish();
}

template <Case kCase>
Result<Ref<Str>> str_to_case(Thread& t, Str& self) {
  if (!self.is_ascii || self.size == 0) return change_case(t, self, [](Size) { return kCase; });
  Ref<Str> result = TRY(Str::uninitialized(t, self.size, 0x7f));
  // Eight at a time: adding these sets a byte's top bit from the first letter on, and from past the last.
  constexpr uint64_t kEach = 0x0101010101010101, kFirst = kCase == Case::Upper ? 'a' : 'A';
  Size i = 0;
  for (uint64_t word = 0; i + 8 <= self.size; i += 8) {
    std::memcpy(&word, self.storage + i, 8);
    word ^= (((word + kEach * (0x80 - kFirst)) ^ (word + kEach * (0x80 - kFirst - 26))) & kEach * 0x80) >> 2;
    std::memcpy(result->storage + i, &word, 8);
  }
  for (; i < self.size; ++i)
    result->data()[i] = kCase == Case::Upper ? ascii::to_upper(self.data()[i]) : ascii::to_lower(self.data()[i]);
  return result;
}

Result<Ref<Str>> str_capitalize(Thread& t, Str& self) {
  return change_case(t, self, [](Size i) { return i == 0 ? Case::Title : Case::Lower; });
}

Result<Ref<Str>> str_title(Thread& t, Str& self) {
  return change_case(t, self,
                     [&](Size i) { return i > 0 && unicode::is_cased(self[i - 1]) ? Case::Lower : Case::Title; });
}

Result<Ref<Str>> str_swap_case(Thread& t, Str& self) {
  return change_case(t, self, [&](Size i) -> std::optional<Case> {
    if (unicode::is_upper(self[i])) return Case::Lower;
    return unicode::is_lower(self[i]) ? std::optional(Case::Upper) : std::nullopt;
  });
}

bool all_have(Str& self, Size start, unsigned flags) {
  return self.with_characters([&](auto* data) {
    Size i = start;
    while (i < self.size && unicode::has(data[i], flags)) ++i;
    return i == self.size;
  });
}

template <unsigned kFlags>
bool str_is_all(Thread&, Str& self) {
  return self.size > 0 && all_have(self, 0, kFlags);
}

template <unsigned kFlag>
bool str_is_in_case(Thread&, Str& self) {
  constexpr unsigned kOtherCases = (unicode::kLower | unicode::kUpper | unicode::kTitle) & ~kFlag;
  bool found = false;
  for (Size i = 0; i < self.size; ++i) {
    if (unicode::has(self[i], kOtherCases)) return false;
    found |= unicode::has(self[i], kFlag);
  }
  return found;
}

bool str_is_title(Thread&, Str& self) {
  bool found = false, in_word = false;
  for (Size i = 0; i < self.size; ++i) {
    bool capital = unicode::has(self[i], unicode::kUpper | unicode::kTitle), small = unicode::is_lower(self[i]);
    if (in_word ? capital : small) return false;
    found |= in_word = capital || small;
  }
  return found;
}

bool str_is_ascii(Thread&, Str& self) { return self.is_ascii; }
bool str_is_printable(Thread&, Str& self) { return all_have(self, 0, unicode::kPrintable); }

constexpr Method kStrCaseMethods[] = {
    method<str_lower>("lower($self, /)", "Return a copy in small letters."),
    method<str_to_case<Case::Upper>>("upper($self, /)", "Return a copy in capitals."),
    method<str_to_case<Case::Fold>>("casefold($self, /)", "Return a form for comparing without regard to case."),
    method<str_capitalize>("capitalize($self, /)",
                           "Return a copy that starts with a capital and goes on in small letters."),
    method<str_title>("title($self, /)", "Return a copy in which each word is capitalized."),
    method<str_swap_case>("swapcase($self, /)", "Return a copy with capitals and small letters exchanged."),
    method<str_is_all<unicode::kAlpha>>("isalpha($self, /)", "Tell whether there are characters, and all are letters."),
    method<str_is_all<unicode::kAlpha | unicode::kNumeric>>(
        "isalnum($self, /)", "Tell whether there are characters, and all are letters or numeric."),
    method<str_is_all<unicode::kDecimal>>("isdecimal($self, /)",
                                          "Tell whether there are characters, and all are decimal digits."),
    method<str_is_all<unicode::kDigit>>(
        "isdigit($self, /)", "Tell whether there are characters, and all are digits, superscripts included."),
    method<str_is_all<unicode::kNumeric>>("isnumeric($self, /)",
                                          "Tell whether there are characters, and all stand for numbers."),
    method<str_is_all<unicode::kSpace>>("isspace($self, /)",
                                        "Tell whether there are characters, and all are white space."),
    method<str_is_in_case<unicode::kLower>>("islower($self, /)",
                                            "Tell whether there are cased letters, and all are small."),
    method<str_is_in_case<unicode::kUpper>>("isupper($self, /)",
                                            "Tell whether there are cased letters, and all are capitals."),
    method<str_is_title>("istitle($self, /)", "Tell whether there are words, each a capital and then small letters."),
    method<str_is_ascii>("isascii($self, /)", "Tell whether every character is below U+0080."),
    method<str_is_printable>("isprintable($self, /)", "Tell whether every character can be shown without an escape."),
    method<str_is_identifier>("isidentifier($self, /)",
                              "Tell whether this has the form of a Python name; keywords do."),
};

}  // namespace

Table<Method> str_case_methods() { return kStrCaseMethods; }

Result<Ref<Str>> str_lower(Thread& t, Str& self) { return str_to_case<Case::Lower>(t, self); }

bool str_is_identifier(Thread&, Str& self) {
  return self.size > 0 && (self[0] == '_' || unicode::is_xid_start(self[0])) &&
         all_have(self, 1, unicode::kXidContinue);
}

}  // namespace imugi
