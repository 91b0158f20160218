// What is particular to str in the methods of text/search_methods.h.

#include "base/unicode.h"
#include "object/interpreter.h"
#include "object/vector.h"
#include "types/str/methods.h"
#include "types/text/search_methods.h"

namespace imugi {
namespace {

using text::Bound;
using text::Search;
using text::Side;
using text::Window;

// A string's characters at a width no narrower than their own.
template <class Char>
class Widened {
 public:
  Result<Characters<Char>> of(Thread& t, Str& text) {
    if (sizeof(Char) == 1 || text.width == sizeof(Char)) return Characters<Char>(text.data<Char>(), text.size);
    TRY(copy_.resize(t, text.size));
    convert_characters(copy_.data(), sizeof(Char), text.storage, text.width, text.size);
    return Characters<Char>(copy_.data(), text.size);
  }

 private:
  Vector<Char> copy_;
};

bool can_contain(Str& text, Str& needle) { return needle.character_bound() <= text.character_bound(); }

// The parameter of the methods whose complaint names neither them nor it.
struct StrNeedle {
  Str* text;
  static Result<StrNeedle> convert(Thread& t, Object& argument, Where) {
    if (!is<Str>(argument)) return t.raise(exc::TypeError, "must be str, not {}", *argument.type);
    return StrNeedle{&argument.as<Str>()};
  }
};

auto substring_maker(Thread& t, Str& self) {
  return [&](Size start, Size end) { return Str::substring(t, self, start, end); };
}

constexpr auto kIsSpace = [](char32_t c) { return unicode::is_space(c); };

Result<Ref<List>> split_from(Thread& t, Str& self, Object& separator, Size limit, bool from_right) {
  if (limit < 0) limit = -1;
  if (t.is_none(separator)) {
    return with_span(self, [&](auto span) {
      return text::split_at_space(t, span, limit, from_right, kIsSpace, substring_maker(t, self));
    });
  }
  if (!is<Str>(separator)) return t.raise(exc::TypeError, "must be str or None, not {}", *separator.type);
  if (!can_contain(self, separator.as<Str>())) {
    Object* whole = &self;
    return List::from_items(t, {&whole, 1});
  }
  return with_span(self, [&]<class Char>(Characters<Char> span) -> Result<Ref<List>> {
    Widened<Char> wide;
    return text::split_at(t, span, TRY(wide.of(t, separator.as<Str>())), limit, from_right, substring_maker(t, self));
  });
}

struct StrTraits {
  using Self = Str;
  using Needle = StrNeedle;
  using Affix = Str&;
  static constexpr const char* kNotFound = "substring not found";
  static constexpr const char* kStrip = "strip($self, chars=None, /)";
  static constexpr const char* kLeftStrip = "lstrip($self, chars=None, /)";
  static constexpr const char* kRightStrip = "rstrip($self, chars=None, /)";
  static constexpr auto& part = Str::substring;
  static constexpr auto& replace = str_replace;

  template <Search kSearch>
  static Result<Size> search(Thread& t, Str& self, Needle needle, Bound start, Bound end) {
    if (!can_contain(self, *needle.text)) return kSearch == Search::Count ? 0 : -1;
    return self.with_characters([&]<class Char>(Char* data) -> Result<Size> {
      Widened<Char> wide;
      return text::search_window<kSearch, Char>(data, Window(self.size, start, end), TRY(wide.of(t, *needle.text)));
    });
  }

  static bool has_affix(Str& self, Str& affix, Window window, Side side) {
    if (window.size < affix.size) return false;
    if (affix.size == 0) return true;
    Size offset = window.start + (side == Side::Left ? 0 : window.size - affix.size);
    if (self[offset] != affix[0]) return false;
    if (self.width == affix.width) {
      return affix.size == 1 ||
             std::memcmp(self.storage + offset * self.width, affix.storage, affix.size * self.width) == 0;
    }
    for (Size i = 1; i < affix.size; ++i) {
      if (self[offset + i] != affix[i]) return false;
    }
    return true;
  }

  template <Side kSide>
  static Result<bool> has_any_affix(Thread& t, Str& self, Object& affixes, Bound start, Bound end) {
    const char* name = kSide == Side::Left ? "startswith" : "endswith";
    Window window(self.size, start, end);
    if (is<Str>(affixes)) return has_affix(self, affixes.as<Str>(), window, kSide);
    if (!is<Tuple>(affixes))
      return t.raise(exc::TypeError, "{} first arg must be str or a tuple of str, not {}", name, *affixes.type);
    for (Object* affix : affixes.as<Tuple>()) {
      if (!is<Str>(*affix))
        return t.raise(exc::TypeError, "tuple for {} must only contain str, not {}", name, *affix->type);
      if (has_affix(self, affix->as<Str>(), window, kSide)) return true;
      TRY(t.charge(0));
    }
    return false;
  }

  template <Side kSide>
  static Result<Ref<Str>> strip(Thread& t, Str& self, Object& characters) {
    if (!t.is_none(characters) && !is<Str>(characters)) {
      return t.raise(exc::TypeError, "{}strip arg must be None or str",
                     kSide == Side::Left    ? "l"
                     : kSide == Side::Right ? "r"
                                            : "");
    }
    auto is_listed = [&](char32_t c) {
      if (t.interpreter.is_stopped()) return false;
      return with_span(characters.as<Str>(),
                       [c](auto listed) { return std::find(listed.begin(), listed.end(), c) != listed.end(); });
    };
    auto [start, end] = with_span(self, [&](auto span) {
      return t.is_none(characters) ? text::strip(span, kSide, kIsSpace) : text::strip(span, kSide, is_listed);
    });
    TRY(t.charge(0));
    return Str::substring(t, self, start, end);
  }

  template <Search kSearch>
  static Result<Ref<Tuple>> partition(Thread& t, Str& self, Needle separator) {
    if (separator.text->size == 0) return t.raise(exc::ValueError, "empty separator");
    Size position = TRY(search<kSearch>(t, self, separator, {}, {}));
    Str& empty = *t.singletons.empty_str;
    if (position < 0)
      return kSearch == Search::First ? tuple_of(t, self, empty, empty) : tuple_of(t, empty, empty, self);
    Ref<Str> before = TRY(Str::substring(t, self, 0, position));
    Ref<Str> after = TRY(Str::substring(t, self, position + separator.text->size, self.size));
    return tuple_of(t, std::move(before), *separator.text, std::move(after));
  }

  template <bool kFromRight>
  static Result<Ref<List>> split(Thread& t, Str& self, Object& separator, Size limit) {
    return split_from(t, self, separator, limit, kFromRight);
  }

  static Result<Ref<List>> split_lines(Thread& t, Str& self, int keep_ends) {
    auto is_break = [](char32_t c) { return (c < ' ' || c >= 0x85) && unicode::is_line_break(c); };
    return with_span(self, [&](auto span) {
      return text::split_lines(t, span, keep_ends != 0, is_break, substring_maker(t, self));
    });
  }
};

}  // namespace

Table<Method> str_search_methods() { return text::kSearchMethods<StrTraits>; }

Result<bool> str_contains(Thread& t, Str& haystack, Str& needle) {
  if (haystack.width == 1 && needle.width == 1) {
    Characters<uint8_t> text(haystack.data(), haystack.size), wanted(needle.data(), needle.size);
    return (needle.size == 1 ? search::find_char(text, wanted[0]) : search::find(text, wanted)) != search::kNotFound;
  }
  return TRY(StrTraits::search<Search::First>(t, haystack, {&needle}, {}, {})) >= 0;
}

Result<Ref<Str>> str_replace(Thread& t, Str& self, Str& old, Str& replacement, Size limit) {
  if (&old == &replacement || !can_contain(self, old)) return Str::copy_as(t, *t.types.str, self);
  Str& widest = replacement.character_bound() > self.character_bound() ? replacement : self;
  return widest.with_characters([&]<class Char>(Char*) -> Result<Ref<Str>> {
    Widened<Char> wide[3];
    Characters<Char> source = TRY(wide[0].of(t, self)), from = TRY(wide[1].of(t, old));
    size_t count = search::count(source, from, limit < 0 ? SIZE_MAX : limit);
    if (count == 0) return Str::copy_as(t, *t.types.str, self);
    Size size = text::replaced_size(self.size, old.size, replacement.size, static_cast<Size>(count));
    if (size < 0) return t.raise(exc::OverflowError, "replace string is too long");
    Ref<Str> result = TRY(Str::uninitialized(t, size, widest.character_bound()));
    text::replace(result->data<Char>(), source, from, TRY(wide[2].of(t, replacement)), count);
    bool may_narrow = old.character_bound() == widest.character_bound() && !can_contain(replacement, old);
    if (may_narrow || size <= 1) return Str::from_characters(t, result->data<Char>(), size);
    return result;
  });
}

}  // namespace imugi
