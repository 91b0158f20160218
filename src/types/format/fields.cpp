#include "types/format/fields.h"

#include "base/unicode.h"
#include "types/format/format.h"

namespace imugi {
namespace {

// Reads from just after a field's opening brace to just after its closing one.
Result<void> take_field(Thread& t, Str& text, TextRange& rest, TemplatePiece& piece) {
  piece.has_field = true;
  piece.name.start = rest.start;
  char32_t c = 0;
  while (c != '}' && c != ':' && c != '!') {
    if (rest.empty()) return t.raise(exc::ValueError, "expected '}}' before end of string");
    c = text[rest.start++];
    if (c == '{') return t.raise(exc::ValueError, "unexpected '{{' in field name");
    while (c == '[' && !rest.empty() && text[rest.start] != ']') ++rest.start;
  }
  piece.name.end = rest.start - 1;
  if (c == '!') {
    if (rest.empty()) return t.raise(exc::ValueError, "end of string while looking for conversion specifier");
    piece.conversion = text[rest.start++];
    c = rest.empty() ? ':' : text[rest.start++];
    if (c != '}' && c != ':') return t.raise(exc::ValueError, "expected ':' after conversion specifier");
  }
  if (c == '}') return {};
  piece.spec.start = rest.start;
  for (Size depth = 1; depth > 0; depth += (c == '{') - (c == '}')) {
    if (rest.empty()) return t.raise(exc::ValueError, "unmatched '{{' in format spec");
    c = text[rest.start++];
    piece.spec_has_fields |= c == '{';
  }
  piece.spec.end = rest.start - 1;
  return {};
}

Result<Size> number_in(Thread& t, Str& text, TextRange range) {
  Size number = 0;
  for (Size i = range.start; i < range.end; ++i) {
    int digit = unicode::decimal_value(text[i]);
    if (digit < 0) return -1;
    if (number > (kMaxSize - digit) / 10) return t.raise(exc::ValueError, "Too many decimal digits in format string");
    number = 10 * number + digit;
  }
  return range.empty() ? -1 : number;
}

TextRange take_until_next_part(Str& text, TextRange& name) {
  Size start = name.start;
  while (!name.empty() && text[name.start] != '.' && text[name.start] != '[') ++name.start;
  return {start, name.start};
}

// One call of str.format() or str.format_map().
class TemplateFiller {
 public:
  TemplateFiller(Thread& t, Str& text, const Args& args, Object* mapping)
      : t(t), text_(text), args_(args), mapping_(mapping) {}

  Result<Ref<Str>> fill(TextRange rest, int depth = 0) {
    if (depth == kDeepestNesting) return t.raise(exc::ValueError, "Max string recursion exceeded");
    StrBuilder out(t);
    while (!rest.empty()) {
      TemplatePiece piece = TRY(take_template_piece(t, text_, rest));
      if (!piece.literal.empty()) out.append(text_, piece.literal.start, piece.literal.end);
      if (!piece.has_field) continue;
      Ref<> value = TRY(field_value(piece.name));
      if (piece.conversion != 0) value = TRY(convert(*value, piece.conversion));
      if (piece.spec_has_fields) {
        Ref<Str> spec = TRY(fill(piece.spec, depth + 1));
        TRY(append_formatted(t, out, *value, *spec, 0, spec->size));
      } else {
        TRY(append_formatted(t, out, *value, text_, piece.spec.start, piece.spec.end));
      }
    }
    return out.finish();
  }

 private:
  static constexpr int kDeepestNesting = 2;

  Result<Ref<>> positional(Size number) {
    if (number < 0 && numbered_by_hand_) {
      return t.raise(exc::ValueError, "cannot switch from manual field specification to automatic field numbering");
    }
    if (number >= 0 && next_number_ > 0) {
      return t.raise(exc::ValueError, "cannot switch from automatic field numbering to manual field specification");
    }
    numbered_by_hand_ = number >= 0;
    if (number < 0) number = next_number_++;
    if (mapping_ != nullptr) return t.raise(exc::ValueError, "Format string contains positional fields");
    if (number < args_.count) return retain(args_[number]);
    return t.raise(exc::IndexError, "Replacement index {} out of range for positional args tuple", number);
  }

  Result<Ref<>> named(TextRange range) {
    Ref<Str> name = TRY(Str::substring(t, text_, range.start, range.end));
    if (mapping_ != nullptr) return get_item(t, *mapping_, *name);
    for (Size i = 0; i < args_.keyword_count(); ++i) {
      if (args_.keyword_name(i).equals(*name)) return retain(args_.keyword_value(i));
    }
    return t.raise_with(exc::KeyError, *name);
  }

  Result<Ref<>> field_value(TextRange name) {
    NamePart first = TRY(take_first_name_part(t, text_, name));
    Ref<> value = TRY(first.range.empty() || first.number >= 0 ? positional(first.number) : named(first.range));
    while (!name.empty()) {
      NamePart part = TRY(take_next_name_part(t, text_, name));
      Ref<> key = TRY(name_part_object(t, text_, part));
      value = TRY(part.is_attribute ? get_attribute(t, *value, *Str::intern(t, key.cast<Str>()))
                                    : get_item(t, *value, *key));
    }
    return value;
  }

  Result<Ref<Str>> convert(Object& value, char32_t conversion) {
    if (conversion == 'r') return repr(t, value);
    if (conversion == 's') return str(t, value);
    if (conversion == 'a') return ascii_repr(t, value);
    if (conversion > ' ' && conversion < 0x7f)
      return t.raise(exc::ValueError, "Unknown conversion specifier {}", conversion);
    return t.raise(exc::ValueError, "Unknown conversion specifier \\x{:x}", conversion);
  }

  Thread& t;
  Str& text_;
  Args args_;
  Object* mapping_;
  Size next_number_ = 0;
  bool numbered_by_hand_ = false;
};

}  // namespace

Result<TemplatePiece> take_template_piece(Thread& t, Str& text, TextRange& rest) {
  Size brace = text.with_characters([rest](auto* data) {
    Size i = rest.start;
    while (i < rest.end && data[i] != '{' && data[i] != '}') ++i;
    return i;
  });
  TemplatePiece piece{.literal = {std::exchange(rest.start, brace), brace}};
  if (rest.empty()) return piece;
  char32_t c = text[rest.start++];
  if (!rest.empty() && text[rest.start] == c) {
    piece.literal.end = rest.start++;
  } else if (c == '}' || rest.empty()) {
    return t.raise(exc::ValueError, "Single '{}' encountered in format string", c);
  } else {
    TRY(take_field(t, text, rest, piece));
  }
  return piece;
}

Result<NamePart> take_first_name_part(Thread& t, Str& text, TextRange& name) {
  TextRange range = take_until_next_part(text, name);
  return NamePart{range, false, TRY(number_in(t, text, range))};
}

Result<NamePart> take_next_name_part(Thread& t, Str& text, TextRange& name) {
  NamePart part;
  char32_t opener = text[name.start++];
  if (opener == '.') {
    part = {take_until_next_part(text, name), true};
  } else if (opener == '[') {
    part.range.start = name.start;
    while (!name.empty() && text[name.start] != ']') ++name.start;
    if (name.empty()) return t.raise(exc::ValueError, "Missing ']' in format string");
    part.range.end = name.start++;
    part.number = TRY(number_in(t, text, part.range));
  } else {
    return t.raise(exc::ValueError, "Only '.' or '[' may follow ']' in format field specifier");
  }
  if (part.range.empty()) return t.raise(exc::ValueError, "Empty attribute in format string");
  return part;
}

Result<Ref<>> name_part_object(Thread& t, Str& text, const NamePart& part) {
  if (part.number >= 0) return Int::make(t, part.number);
  return Str::substring(t, text, part.range.start, part.range.end);
}

Result<Ref<Str>> str_format(Thread& t, Str& self, const Args& args) {
  return TemplateFiller(t, self, args, nullptr).fill({0, self.size});
}

Result<Ref<Str>> str_format_map(Thread& t, Str& self, Object& mapping) {
  return TemplateFiller(t, self, {}, &mapping).fill({0, self.size});
}

}  // namespace imugi
