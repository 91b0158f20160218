// The methods of str that build text from parts: padding, joining and translating. Also repr().

#include "base/ascii.h"
#include "base/unicode.h"
#include "bind/bind.h"
#include "object/str_builder.h"
#include "types/str/methods.h"
#include "types/text/algorithms.h"

namespace imugi {
namespace {

using text::Side;

struct FillCharacter {
  char32_t value;
  static Result<FillCharacter> convert(Thread& t, Object& argument, Where) {
    if (!is<Str>(argument)) {
      return t.raise(exc::TypeError, "The fill character must be a unicode character, not {}", *argument.type);
    }
    if (argument.as<Str>().size != 1)
      return t.raise(exc::TypeError, "The fill character must be exactly one character long");
    return FillCharacter{argument.as<Str>()[0]};
  }
};

template <Side kSide>
Result<Ref<Str>> str_justify(Thread& t, Str& self, Size width, FillCharacter fill) {
  if (width <= self.size) return Str::copy_as(t, *t.types.str, self);
  Ref<Str> result = TRY(Str::uninitialized(t, width, std::max(self.character_bound(), fill.value)));
  result->with_characters([&](auto* data) { std::fill_n(data, width, fill.value); });
  copy_into(*result, text::left_padding(kSide, width - self.size, width), self);
  return result;
}

Result<Ref<Str>> str_zero_fill(Thread& t, Str& self, Size width) {
  Ref<Str> result = TRY(str_justify<Side::Right>(t, self, width, {'0'}));
  if (width > self.size && (self[0] == '+' || self[0] == '-')) {
    result->with_characters([&](auto* data) { std::swap(data[0], data[width - self.size]); });
  }
  return result;
}

Result<Ref<Str>> str_expand_tabs(Thread& t, Str& self, int tab_size) {
  if (!TRY(str_contains(t, self, t.name("\t")))) return Str::copy_as(t, *t.types.str, self);
  StrBuilder out(t);
  with_span(self, [&](auto span) { text::expand_tabs(out, span, tab_size); });
  return out.finish();
}

// What a table makes of a character: another one, or one of these.
constexpr char32_t kDeleted = unicode::kMaxCodePoint + 1, kReplacedByText = kDeleted + 1, kNotLookedUp = kDeleted + 2;

Result<char32_t> look_up_translation(Thread& t, Object& table, char32_t c, Ref<>& found) {
  Ref<Int> key = TRY(Int::make(t, c));
  Maybe item = find_item(t, table, *key);
  if (item.failed() && !t.catch_error(exc::LookupError)) return Failure{};
  found = item.or_null();
  if (!found) return c;
  if (t.is_none(*found)) return kDeleted;
  if (is<Str>(*found)) return found->as<Str>().size == 1 ? found->as<Str>()[0] : kReplacedByText;
  if (!is<Int>(*found)) return t.raise(exc::TypeError, "character mapping must return integer, None or str");
  uint64_t code = found->as<Int>().to_uint64().value_or(UINT64_MAX);
  if (code > unicode::kMaxCodePoint) return t.raise(exc::ValueError, "character mapping must be in range(0x110000)");
  return static_cast<char32_t>(code);
}

Result<Ref<Str>> str_translate(Thread& t, Str& self, Object& table) {
  // Only a plain dict is sure to answer the same each time, but CPython asks any table once about ASCII text.
  char32_t known[0x80];
  std::fill_n(known, 0x80, kNotLookedUp);
  bool remembers = self.is_ascii || is_exact<Dict>(table);
  StrBuilder out(t);
  Ref<> found;
  // Takes what is known to stay ASCII, or to vanish, a block at a time.
  auto translate_known = [&](Size i) {
    char block[256];
    size_t size = 0;
    const uint8_t* text = self.data();
    for (Size end = std::min<Size>(self.size, i + std::ssize(block)); i < end; ++i) {
      char32_t mapped = known[text[i]];
      if (mapped >= 0x80 && mapped != kDeleted) break;
      block[size] = static_cast<char>(mapped);
      size += mapped != kDeleted;
    }
    out.append_ascii({block, size});
    return i;
  };
  for (Size i = 0; i < self.size; ++i) {
    if (self.is_ascii && known[self.data()[i]] < 0x80 && (i = translate_known(i)) == self.size) break;
    char32_t c = self[i], mapped = c < 0x80 ? known[c] : kNotLookedUp;
    if (mapped >= kReplacedByText) {
      mapped = TRY(look_up_translation(t, table, c, found));
      if (c < 0x80 && remembers) known[c] = mapped;
      if (mapped == kReplacedByText) out.append(found->as<Str>());
    }
    if (mapped < kDeleted) out.append(mapped);
  }
  return out.finish();
}

Result<void> copy_translation(Thread& t, Dict& table, Dict& source) {
  for (Size i = 0; DictEntry* entry = source.next(i);) {
    Ref<> key = retain(entry->key), value = retain(entry->value);
    if (Str* character = cast_if<Str>(*key)) {
      if (character->size != 1) return t.raise(exc::ValueError, "string keys in translate table must be of length 1");
      key = TRY(Int::make(t, (*character)[0]));
    } else if (!is<Int>(*key)) {
      return t.raise(exc::TypeError, "keys in translate table must be strings or integers");
    }
    TRY(table.set(t, *key, std::move(value)));
  }
  return {};
}

constexpr Method kStrLayoutMethods[] = {
    method<str_justify<Side::Left>>("ljust($self, width, fillchar=' ', /)", "Pad on the right up to this width."),
    method<str_justify<Side::Right>>("rjust($self, width, fillchar=' ', /)", "Pad on the left up to this width."),
    method<str_justify<Side::Both>>("center($self, width, fillchar=' ', /)", "Pad on both sides up to this width."),
    method<str_zero_fill>("zfill($self, width, /)", "Pad with zeros on the left, after any sign, up to this width."),
    method<str_expand_tabs>("expandtabs($self, /, tabsize=8)", "Replace each tab with spaces up to the next tab stop."),
    method<str_join>("join($self, iterable, /)", "Concatenate the items, with this between each two."),
    method<str_translate>("translate($self, table, /)",
                          "Map each code point through a table, to a code point, a string or None."),
};

}  // namespace

Table<Method> str_layout_methods() { return kStrLayoutMethods; }

Result<Ref<Str>> str_join(Thread& t, Str& self, Object& iterable) {
  Ref<List> collected;
  if (!is_exact<List>(iterable) && !is_exact<Tuple>(iterable)) {
    if (!is_iterable(iterable)) return t.raise(exc::TypeError, "can only join an iterable");
    collected = TRY(List::from_iterable(t, iterable));
  }
  auto parts = collected            ? collected->span()
               : is<List>(iterable) ? iterable.as<List>().span()
                                    : iterable.as<Tuple>().span();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!is<Str>(*parts[i]))
      return t.raise(exc::TypeError, "sequence item {}: expected str instance, {} found", i, *parts[i]->type);
  }
  return Str::join(t, &self, parts);
}

Result<Ref<Dict>> str_make_translation(Thread& t, Object& from, Str* to, Str* deleted) {
  Ref<Dict> table = TRY(Dict::make(t));
  if (to == nullptr) {
    if (!is_exact<Dict>(from))
      return t.raise(exc::TypeError, "if you give only one argument to maketrans it must be a dict");
    TRY(copy_translation(t, *table, from.as<Dict>()));
    return table;
  }
  if (!is<Str>(from))
    return t.raise(exc::TypeError, "first maketrans argument must be a string if there is a second argument");
  if (from.as<Str>().size != to->size)
    return t.raise(exc::ValueError, "the first two maketrans arguments must have equal length");
  for (Size i = 0; i < to->size; ++i) {
    Ref<Int> key = TRY(Int::make(t, from.as<Str>()[i]));
    TRY(table->set(t, *key, TRY(Int::make(t, (*to)[i]))));
  }
  for (Size i = 0; deleted != nullptr && i < deleted->size; ++i) {
    Ref<Int> key = TRY(Int::make(t, (*deleted)[i]));
    TRY(table->set(t, *key, t.none()));
  }
  return table;
}

char* write_hex_escape(char* out, char32_t character) {
  int count = character <= 0xff ? 2 : character <= 0xffff ? 4 : 8;
  *out++ = '\\';
  *out++ = count == 2 ? 'x' : count == 4 ? 'u' : 'U';
  while (count-- > 0) *out++ = ascii::hex_digit(character >> 4 * count);
  return out;
}

Result<Ref<Str>> str_repr(Thread& t, Str& self) {
  StrBuilder out(t);
  with_span(self, [&]<class Char>(Characters<Char> text) {
    auto has = [&](Char c) { return search::find_char(text, c) != search::kNotFound; };
    char32_t quote = has('\'') && !has('"') ? '"' : '\'';
    out.append(quote);
    Size plain = 0;
    for (Size i = 0; i < self.size; ++i) {
      char32_t c = text[i];
      if (c - ' ' < 0x5f ? c != quote && c != '\\' : unicode::is_printable(c)) continue;
      out.append(self, std::exchange(plain, i + 1), i);
      char escape[kLongestHexEscape] = {'\\', c == '\n'   ? 'n'
                                              : c == '\r' ? 'r'
                                              : c == '\t' ? 't'
                                                          : static_cast<char>(c)};
      bool is_short = c == quote || c == '\\' || c == '\n' || c == '\r' || c == '\t';
      out.append_ascii({escape, is_short ? escape + 2 : write_hex_escape(escape, c)});
    }
    out.append(self, plain, self.size);
    out.append(quote);
  });
  return out.finish();
}

}  // namespace imugi
