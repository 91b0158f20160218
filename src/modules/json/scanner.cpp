// Reads JSON by recursive descent. The document's terminating zero ends every scan, so few need a bounds check.

#include <algorithm>

#include "base/ascii.h"
#include "base/float_text.h"
#include "base/unicode.h"
#include "modules/json/json.h"
#include "object/str_builder.h"

namespace imugi {
namespace {

struct JsonScanner : Object {
  bool strict = true;
  Field<> object_hook, object_pairs_hook, parse_float, parse_int, parse_constant;
  void edges(auto& visit) { visit(object_hook, object_pairs_hook, parse_float, parse_int, parse_constant); }
};

[[gnu::cold]] Failure raise_json_error(Thread& t, const char* message, Str& document, Size position) {
  Ref<> type = TRY(import_attribute(t, "json.decoder", "JSONDecodeError"));
  return t.raise(TRY(call(t, *type, message, document, position)));
}

template <class Char>
class JsonReader {
 public:
  JsonReader(Thread& t, Str& document, Size start, bool strict, JsonScanner* options)
      : t(t), document_(document), text_(document.data<Char>()), position_(start), strict_(strict), options_(options) {}

  Size position() const { return position_; }

  Result<Ref<>> read_value() {
    switch (text_[position_]) {
      case '"': ++position_; return read_string();
      case '{':
      case '[': return read_container();
      case 'n':
        if (take_word("null")) return t.none();
        break;
      case 't':
        if (take_word("true")) return t.boolean(true);
        break;
      case 'f':
        if (take_word("false")) return t.boolean(false);
        break;
      default:
        if (ascii::is_digit(text_[position_ + (text_[position_] == '-')])) return read_number();
        for (std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
          if (take_word(word)) return call(t, *options_->parse_constant, word);
        }
    }
    return t.raise_with(exc::StopIteration, *TRY(Int::make(t, position_)));
  }

  // From just after the opening quote.
  Result<Ref<Str>> read_string() {
    Size start = position_, end = end_of_plain_text();
    if (text_[end] != '"') return read_escaped_string();
    position_ = end + 1;
    return Str::substring(t, document_, start, end);
  }

 private:
  Failure fail(const char* message, Size position) { return raise_json_error(t, message, document_, position); }

  bool take(char wanted) { return text_[position_] == static_cast<Char>(wanted) && ++position_ != 0; }

  bool take_word(std::string_view word) {
    for (size_t i = 0; i < word.size(); ++i) {
      if (text_[position_ + i] != static_cast<Char>(word[i])) return false;
    }
    position_ += std::ssize(word);
    return true;
  }

  void skip_space() {
    const Char* next = text_ + position_;
    while (*next <= ' ' && (*next == ' ' || *next == '\n' || *next == '\t' || *next == '\r')) ++next;
    position_ = next - text_;
  }

  Size end_of_plain_text() const {
    Size end = position_;
    while (text_[end] >= ' ' && text_[end] != '"' && text_[end] != '\\') ++end;
    return end;
  }

  // The four hexadecimal digits after the "u" at `position`.
  Result<char32_t> unit_at(Size position) {
    char32_t unit = 0;
    for (Size i = position + 1; i <= position + 4; ++i) {
      if (position + 5 >= document_.size || !ascii::is_hex_digit(text_[i]))
        return fail("Invalid \\uXXXX escape", position);
      unit = unit << 4 | ascii::digit_value(text_[i]);
    }
    return unit;
  }

  // From just after the backslash.
  Result<char32_t> read_escape() {
    if (text_[position_] != 'u') {
      size_t index =
          text_[position_] < 0x80 ? std::string_view("\"\\/bfnrt").find(static_cast<char>(text_[position_])) : SIZE_MAX;
      if (index == SIZE_MAX) return fail("Invalid \\escape", position_ - 1);
      ++position_;
      return "\"\\/\b\f\n\r\t"[index];
    }
    char32_t unit = TRY(unit_at(position_));
    position_ += 5;
    if (!unicode::is_high_surrogate(unit) || position_ + 6 >= document_.size || text_[position_] != '\\' ||
        text_[position_ + 1] != 'u')
      return unit;
    char32_t low = TRY(unit_at(position_ + 1));
    if (!unicode::is_low_surrogate(low)) return unit;
    position_ += 6;
    return unicode::join_surrogates(unit, low);
  }

  [[gnu::noinline]] Result<Ref<Str>> read_escaped_string() {
    Size quote = position_ - 1;
    StrBuilder out(t);
    while (true) {
      Size end = end_of_plain_text();
      out.append(document_, position_, end);
      position_ = end + 1;
      char32_t c = text_[end];
      if (c == '"') return out.finish();
      if (end + (c == '\\') >= document_.size) return fail("Unterminated string starting at", quote);
      if (c != '\\' && strict_) return fail("Invalid control character at", end);
      out.append(c == '\\' ? TRY(read_escape()) : c);
    }
  }

  // Equal keys of one document share a string. Most are found by a glance at their text, without making one.
  Result<Ref<Str>> read_key() {
    Size start = position_, end = end_of_plain_text(), size = end - start;
    Str*& recent = recent_keys_[(size * 31 + text_[start] * 7 + text_[end - 1] + text_[start + size / 2] * 3) %
                                std::size(recent_keys_)];
    if (text_[end] == '"' && recent != nullptr && recent->size == size && recent->width == 1 &&
        std::equal(text_ + start, text_ + end, recent->data())) {
      position_ = end + 1;
      return retain(*recent);
    }
    Ref<Str> key = TRY(read_string());
    if (!keys_) {
      keys_ = TRY(Dict::make(t));
      Collector::untrack(*keys_);  // So that a hook cannot find it through `gc`, and free what recent_keys_ borrows.
    }
    recent = &TRY(keys_->set_default(t, *key, *key))->template as<Str>();
    return retain(*recent);
  }

  void skip_digits() {
    while (ascii::is_digit(text_[position_])) ++position_;
  }

  Result<Ref<>> read_number() {
    Size start = position_;
    bool negative = take('-');
    if (!take('0')) skip_digits();
    Size whole_end = position_;
    if (text_[position_] == '.' && ascii::is_digit(text_[position_ + 1])) ++position_, skip_digits();
    if (text_[position_] == 'e' || text_[position_] == 'E') {
      Size first_digit = position_ + (text_[position_ + 1] == '+' || text_[position_ + 1] == '-' ? 2 : 1);
      if (ascii::is_digit(text_[first_digit])) position_ = first_digit, skip_digits();
    }
    bool is_whole = position_ == whole_end;
    Object& parser = is_whole ? *options_->parse_int : *options_->parse_float;
    if (is_whole && &parser == t.types.integer && position_ - start <= 18) {
      int64_t value = 0;
      for (Size i = start + negative; i < position_; ++i) value = 10 * value + (text_[i] - '0');
      return Int::make(t, negative ? -value : value);
    }
    if (sizeof(Char) == 1 && !is_whole && &parser == t.types.floating) {
      std::string_view number(reinterpret_cast<const char*>(text_) + start, position_ - start);
      return Float::make(t, take_float(number).value_or(0));
    }
    return call(t, parser, TRY(Str::substring(t, document_, start, position_)));
  }

  // Whether another item follows.
  Result<bool> read_separator(char closer) {
    skip_space();
    if (take(closer)) return false;
    if (!take(',')) return fail("Expecting ',' delimiter", position_);
    skip_space();
    return true;
  }

  Result<Ref<>> read_container() {
    bool is_object = text_[position_++] == '{';
    Recursion level(t);
    TRY(level.check(is_object ? " while decoding a JSON object from a unicode string"
                              : " while decoding a JSON array from a unicode string"));
    TRY(t.charge());
    skip_space();
    if (is_object) return read_object();
    Ref<List> items = TRY(List::make(t));
    for (bool more = !take(']'); more; more = TRY(read_separator(']'))) TRY(items->append(t, TRY(read_value())));
    return items;
  }

  Result<Ref<>> read_object() {
    bool as_pairs = !t.is_none(*options_->object_pairs_hook);
    Ref<> members = as_pairs ? Ref<>(TRY(List::make(t))) : Ref<>(TRY(Dict::make(t)));
    for (bool more = !take('}'); more; more = TRY(read_separator('}'))) {
      if (!take('"')) return fail("Expecting property name enclosed in double quotes", position_);
      Ref<Str> key = TRY(read_key());
      skip_space();
      if (!take(':')) return fail("Expecting ':' delimiter", position_);
      skip_space();
      Ref<> value = TRY(read_value());
      TRY(as_pairs ? members->as<List>().append(t, TRY(tuple_of(t, key, value)))
                   : members->as<Dict>().set(t, *key, key->hash(), std::move(value)));
    }
    Object& hook = as_pairs ? *options_->object_pairs_hook : *options_->object_hook;
    if (t.is_none(hook)) return members;
    return call(t, hook, members);
  }

  Thread& t;
  Str& document_;
  const Char* text_;
  Size position_;
  bool strict_;
  JsonScanner* options_;  // Null when only a string is read.
  Ref<Dict> keys_;
  Str* recent_keys_[64] = {};  // Borrowed from keys_.
};

Result<Ref<Tuple>> read_json(Thread& t, Str& document, Size start, bool strict, JsonScanner* options) {
  return document.with_characters([&]<class Char>(Char*) -> Result<Ref<Tuple>> {
    JsonReader<Char> reader(t, document, start, strict, options);
    Ref<> value = TRY(options != nullptr ? reader.read_value() : Result<Ref<>>(reader.read_string()));
    return tuple_of(t, std::move(value), reader.position());
  });
}

Result<Ref<Tuple>> scan_json_value(Thread& t, JsonScanner& self, Object& document, Size start) {
  if (!is<Str>(document)) return t.raise(exc::TypeError, "first argument must be a string, not {}", *document.type);
  if (start < 0) return t.raise(exc::ValueError, "idx cannot be negative");
  if (start > document.as<Str>().size) return t.raise_with(exc::StopIteration, *TRY(Int::make(t, start)));
  return read_json(t, document.as<Str>(), start, self.strict, &self);
}

Result<Ref<JsonScanner>> make_json_scanner(Thread& t, Type& type, Object& context) {
  Ref<JsonScanner> self = TRY(allocate<JsonScanner>(t, type));
  Collector::untrack(*self);  // Until it is whole, the context's code must not find it through `gc`.
  self->strict = TRY(is_true(t, *TRY(get_attribute(t, context, "strict"))));
  self->object_hook = TRY(get_attribute(t, context, "object_hook"));
  self->object_pairs_hook = TRY(get_attribute(t, context, "object_pairs_hook"));
  self->parse_float = TRY(get_attribute(t, context, "parse_float"));
  self->parse_int = TRY(get_attribute(t, context, "parse_int"));
  self->parse_constant = TRY(get_attribute(t, context, "parse_constant"));
  t.collector.track(*self);
  return self;
}

constexpr Accessor kJsonScannerAccessors[] = {
    member<&JsonScanner::strict>("strict"),
    member<&JsonScanner::object_hook>("object_hook"),
    member<&JsonScanner::object_pairs_hook>("object_pairs_hook"),
    member<&JsonScanner::parse_float>("parse_float"),
    member<&JsonScanner::parse_int>("parse_int"),
    member<&JsonScanner::parse_constant>("parse_constant"),
};

}  // namespace

Result<Ref<Tuple>> scan_json_string(Thread& t, Object& document, Size start, bool strict) {
  if (!is<Str>(document)) return t.raise(exc::TypeError, "first argument must be a string, not {}", *document.type);
  if (start < 0 || start > document.as<Str>().size) return t.raise(exc::ValueError, "end is out of bounds");
  return read_json(t, document.as<Str>(), start, strict, nullptr);
}

constinit const TypeSpec kJsonScannerSpec = {
    .name = "_json.Scanner",
    .layout = layout_of<JsonScanner>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_json_scanner, "make_scanner(context)">;
          s.call = caller<scan_json_value, "scan_once(string, idx)">;
        },
    .accessors = kJsonScannerAccessors,
};

}  // namespace imugi
