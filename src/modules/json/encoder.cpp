// Writes JSON without indentation, straight into one string.

#include <cmath>

#include "base/ascii.h"
#include "base/float_text.h"
#include "base/unicode.h"
#include "modules/json/json.h"
#include "object/str_builder.h"
#include "object/vector.h"
#include "types/int/text.h"
#include "types/list/sort.h"

namespace imugi {
namespace {

struct JsonEncoder : Object {
  Field<> markers, fallback, quoter, indent;
  Field<Str> key_separator, item_separator;
  bool sort_keys = false, skip_keys = false, allow_nan = false;
  void edges(auto& visit) { visit(markers, fallback, quoter, indent, key_separator, item_separator); }
};

void append_json_escape(StrBuilder& out, char32_t c) {
  if (c > 0xFFFF) {
    append_json_escape(out, unicode::high_surrogate(c));
    return append_json_escape(out, unicode::low_surrogate(c));
  }
  char escape[] = {
      '\\', 'u', ascii::hex_digit(c >> 12), ascii::hex_digit(c >> 8), ascii::hex_digit(c >> 4), ascii::hex_digit(c)};
  size_t letter = c < 0x80 ? std::string_view("\"\\\b\f\n\r\t").find(static_cast<char>(c)) : SIZE_MAX;
  if (letter != SIZE_MAX) escape[1] = "\"\\bfnrt"[letter];
  out.append_ascii({escape, letter != SIZE_MAX ? 2 : sizeof escape});
}

void append_json_string(StrBuilder& out, Str& text, bool only_ascii) {
  char32_t largest_plain = only_ascii ? '~' : unicode::kMaxCodePoint;
  out.append('"');
  Size plain = 0;
  text.with_characters([&](auto* data) {
    for (Size i = 0, size = text.size; i < size; ++i) {
      char32_t c = data[i];
      if (c >= ' ' && c <= largest_plain && c != '"' && c != '\\') continue;
      out.append(text, std::exchange(plain, i + 1), i);
      append_json_escape(out, c);
    }
  });
  out.append(text, plain, text.size);
  out.append('"');
}

class JsonWriter {
 public:
  JsonWriter(Thread& t, JsonEncoder& options) : t(t), options_(options), out_(t) {
    if (auto* quoter = cast_if<NativeFunction>(*options.quoter)) quoting_row_ = quoter->method;
  }

  Result<Ref<Str>> write_document(Object& value) {
    TRY(write(value, nullptr));
    return out_.finish();
  }

 private:
  // The containers being written, innermost first.
  struct Ancestor {
    Object* container;
    Ancestor* outer;
    Size position = -1;            // Of the next entry, while a dict is being read in place.
    Vector<Dict::Item> rest = {};  // Its remaining entries, once it no longer is.
  };

  // A dict is written as it stood when it was reached. Call this before running any code that could change one.
  Result<void> copy_open_dicts(Ancestor* innermost) {
    for (Ancestor* step = innermost; step != nullptr; step = step->outer) {
      if (step->position < 0) continue;
      while (DictEntry* entry = step->container->as<Dict>().next(step->position))
        TRY(step->rest.push(t, {retain(entry->key), retain(entry->value)}));
      step->position = -1;
    }
    return {};
  }

  Result<void> write(Object& value, Ancestor* outer) {
    TRY(t.charge());
    if (is<Str>(value)) return write_string(value.as<Str>(), outer);
    if (is_scalar(value)) return write_scalar(value);
    for (const Ancestor* step = outer; step != nullptr && !t.is_none(*options_.markers); step = step->outer) {
      if (step->container == &value) return t.raise(exc::ValueError, "Circular reference detected");
    }
    Recursion level(t);
    TRY(level.check(" while encoding a JSON object"));
    if (out_.failed()) return t.raise_no_memory();
    Ancestor self{&value, outer};
    if (is<Dict>(value)) return write_object(value.as<Dict>(), self);
    if (is_exact<List>(value)) return write_array(value.as<List>(), self);
    if (is_exact<Tuple>(value)) return write_array(value.as<Tuple>(), self);
    TRY(copy_open_dicts(outer));
    if (is<List>(value) || is<Tuple>(value)) return write_array(*TRY(Tuple::from_iterable(t, value)), self);
    return write(*TRY(call(t, *options_.fallback, value)), &self);
  }

  Result<void> write_string(Str& text, Ancestor* outer) {
    if (quoting_row_ == &kJsonFunctions[kQuoteAsciiRow] || quoting_row_ == &kJsonFunctions[kQuoteUnicodeRow]) {
      append_json_string(out_, text, quoting_row_ == &kJsonFunctions[kQuoteAsciiRow]);
      return {};
    }
    TRY(copy_open_dicts(outer));
    Ref<> quoted = TRY(call(t, *options_.quoter, text));
    if (!is<Str>(*quoted)) return t.raise(exc::TypeError, "encoder() must return a string, not {}", *quoted->type);
    out_.append(quoted->as<Str>());
    return {};
  }

  bool is_scalar(Object& value) const { return is<Int>(value) || is<Float>(value) || t.is_none(value); }

  [[gnu::noinline]] Result<void> write_scalar(Object& value) {
    if (t.is_none(value)) {
      out_.append_ascii("null");
    } else if (value.type == t.types.boolean) {
      out_.append_ascii(value.as<Int>().size != 0 ? "true" : "false");
    } else if (is<Int>(value)) {
      IntDigits digits;
      if (value.as<Int>().is_negative()) out_.append('-');
      out_.append_ascii(TRY(digits.write(t, value.as<Int>(), 10)));
    } else if (double real = value.as<Float>().value; std::isfinite(real)) {
      char text[kFloatReprSize];
      out_.append_ascii({text, write_float_repr(text, real)});
    } else if (options_.allow_nan) {
      out_.append_ascii(real > 0 ? "Infinity" : real < 0 ? "-Infinity" : "NaN");
    } else {
      return t.raise(exc::ValueError, "Out of range float values are not JSON compliant");
    }
    return {};
  }

  template <class Sequence>
  Result<void> write_array(Sequence& items, Ancestor& self) {
    out_.append('[');
    for (Size i = 0; i < items.size; ++i) {
      if (i > 0) out_.append(*options_.item_separator);
      TRY(write(*retain(items[i]), &self));
    }
    out_.append(']');
    return {};
  }

  Result<void> write_member(Object& key, Object& value, bool& is_first, Ancestor& self) {
    if (!is<Str>(key) && !is_scalar(key)) {
      if (options_.skip_keys) return {};
      return t.raise(exc::TypeError, "keys must be str, int, float, bool or None, not {}", *key.type->name_object);
    }
    if (!std::exchange(is_first, false)) out_.append(*options_.item_separator);
    if (is<Str>(key)) {
      TRY(write_string(key.as<Str>(), &self));
    } else {
      out_.append('"');
      TRY(write_scalar(key));
      out_.append('"');
    }
    out_.append(*options_.key_separator);
    return write(value, &self);
  }

  Result<void> write_object(Dict& members, Ancestor& self) {
    out_.append('{');
    bool is_first = true;
    if (is_exact<Dict>(members) && !options_.sort_keys) {
      for (self.position = 0; DictEntry* entry = self.position >= 0 ? members.next(self.position) : nullptr;)
        TRY(write_member(*retain(entry->key), *retain(entry->value), is_first, self));
      for (const Dict::Item& item : self.rest) TRY(write_member(*item.key, *item.value, is_first, self));
    } else if (members.size > 0) {
      TRY(copy_open_dicts(self.outer));
      Ref<List> items = TRY(mapping_items(t, members));
      if (options_.sort_keys) TRY(sort_list(t, *items, nullptr, false));
      for (Size i = 0; i < items->size; ++i) {
        Ref<Tuple> pair = retain(cast_if<Tuple>((*items)[i]));
        if (!pair || pair->size != 2) return t.raise(exc::ValueError, "items must return 2-tuples");
        TRY(write_member((*pair)[0], (*pair)[1], is_first, self));
      }
    }
    out_.append('}');
    return {};
  }

  Thread& t;
  JsonEncoder& options_;
  const Method* quoting_row_ = nullptr;
  StrBuilder out_;
};

// The library joins a sequence of chunks; there is only ever one.
Result<Ref<Tuple>> encode_json(Thread& t, JsonEncoder& self, Object& value, Size) {
  return tuple_of(t, TRY(JsonWriter(t, self).write_document(value)));
}

Result<Ref<JsonEncoder>> make_json_encoder(Thread& t, Type& type, Object& markers, Object& fallback, Object& quoter,
                                           Object& indent, Str& key_separator, Str& item_separator, bool sort_keys,
                                           bool skip_keys, bool allow_nan) {
  if (!t.is_none(markers) && !is<Dict>(markers)) {
    return t.raise(exc::TypeError, "make_encoder() argument 1 must be dict or None, not {}", *markers.type);
  }
  Ref<JsonEncoder> self = TRY(allocate<JsonEncoder>(t, type));
  self->markers = retain(markers);
  self->fallback = retain(fallback);
  self->quoter = retain(quoter);
  self->indent = retain(indent);
  self->key_separator = retain(key_separator);
  self->item_separator = retain(item_separator);
  self->sort_keys = sort_keys;
  self->skip_keys = skip_keys;
  self->allow_nan = allow_nan;
  return self;
}

constexpr Accessor kJsonEncoderAccessors[] = {
    member<&JsonEncoder::markers>("markers"),
    member<&JsonEncoder::fallback>("default"),
    member<&JsonEncoder::quoter>("encoder"),
    member<&JsonEncoder::indent>("indent"),
    member<&JsonEncoder::key_separator>("key_separator"),
    member<&JsonEncoder::item_separator>("item_separator"),
    member<&JsonEncoder::sort_keys>("sort_keys"),
    member<&JsonEncoder::skip_keys>("skipkeys"),
};

}  // namespace

Result<Ref<Str>> quote_json_string(Thread& t, Object& text, bool only_ascii) {
  if (!is<Str>(text)) return t.raise(exc::TypeError, "first argument must be a string, not {}", *text.type);
  StrBuilder out(t);
  append_json_string(out, text.as<Str>(), only_ascii);
  return out.finish();
}

constinit const TypeSpec kJsonEncoderSpec = {
    .name = "_json.Encoder",
    .layout = layout_of<JsonEncoder>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_json_encoder,
                                    "make_encoder(markers, default, encoder, indent, key_separator, item_separator, "
                                    "sort_keys, skipkeys, allow_nan)">;
          s.call = caller<encode_json, "_iterencode(obj, _current_indent_level)">;
        },
    .accessors = kJsonEncoderAccessors,
};

}  // namespace imugi
