// The type str: construction and slots. Its methods are in the files beside this one.

#include "types/codecs/codecs.h"
#include "types/codecs/coders.h"
#include "types/format/format.h"
#include "types/str/methods.h"
#include "types/text/algorithms.h"
#include "types/text/item_iterator.h"
#include "types/text/rows.h"

namespace imugi {
namespace {

Result<Ref<Str>> decode_for_str(Thread& t, Object& source, const char* encoding, const char* errors) {
  if (is<Str>(source)) return t.raise(exc::TypeError, "decoding str is not supported");
  if (!has_buffer(source))
    return t.raise(exc::TypeError, "decoding to str: need a bytes-like object, {} found", *source.type);
  return decode(t, TRY(get_buffer(t, source)).view(), encoding, errors);
}

Result<Ref<Str>> make_str(Thread& t, Type& type, Object* source, OmissibleName encoding, OmissibleName errors) {
  Ref<Str> text = retain(*t.singletons.empty_str);
  if (source != nullptr) {
    bool decodes = encoding.text != nullptr || errors.text != nullptr;
    text = TRY(decodes ? decode_for_str(t, *source, encoding.or_else("utf-8"), errors.or_else("strict"))
                       : str(t, *source));
  }
  if (&type == t.types.str) return text;
  return Str::copy_as(t, type, *text);
}

Result<Ref<>> construct_str(Thread& t, Type& type, const Args& args) {
  if (args.count == 1 && args.keywords == nullptr && &type == t.types.str) return str(t, args[0]);
  return constructor<make_str, "str(object=?, encoding=?, errors=?)">(t, type, args);
}

Result<Ref<Str>> exact_str(Thread& t, Str& self) { return Str::copy_as(t, *t.types.str, self); }
Hash str_hash(Thread&, Str& self) { return self.hash(); }

Result<Ref<>> str_compare(Thread& t, Object& self, Object& other, CompareOp op) {
  if (!is<Str>(other)) return t.not_implemented();
  Str &left = self.as<Str>(), &right = other.as<Str>();
  if (op == CompareOp::Equal || op == CompareOp::NotEqual)
    return t.boolean(left.equals(right) == (op == CompareOp::Equal));
  return t.boolean(satisfies(left.compare(right), 0, op));
}

Result<Ref<Str>> str_item(Thread& t, Str& self, Size index) { return Str::from_character(t, self[index]); }

Result<Ref<Str>> str_subscript(Thread& t, Str& self, Object& key) {
  if (key.type == t.types.slice) {
    Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
    Size count = bounds.clip(self.size);
    if (count == 0) return retain(*t.singletons.empty_str);
    if (bounds.step == 1) return Str::substring(t, self, bounds.start, bounds.start + count);
    if (self.is_ascii && count > 1) {
      Ref<Str> result = TRY(Str::uninitialized(t, count, 0x7f));
      uint8_t *in = self.data() + bounds.start, *out = result->data();
      for (Size i = 0, step = bounds.step; i < count; ++i) out[i] = in[i * step];
      return result;
    }
    StrBuilder out(t);
    self.with_characters([&](auto* data) {
      for (Size i = 0; i < count; ++i) out.append(static_cast<char32_t>(data[bounds.start + i * bounds.step]));
    });
    return out.finish();
  }
  if (!has_index(key)) return t.raise(exc::TypeError, "string indices must be integers, not '{}'", *key.type);
  Size index = TRY(subscript_index(t, key));
  if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "string index out of range");
  return str_item(t, self, index);
}

Result<bool> str_contains_object(Thread& t, Str& self, Object& item) {
  if (!is<Str>(item))
    return t.raise(exc::TypeError, "'in <string>' requires string as left operand, not {}", *item.type);
  return str_contains(t, self, item.as<Str>());
}

Result<Ref<Str>> str_concat(Thread& t, Str& self, Object& other) {
  if (!is<Str>(other)) return t.raise(exc::TypeError, "can only concatenate str (not \"{}\") to str", *other.type);
  return Str::concat(t, self, other.as<Str>());
}

Result<Ref<Str>> str_repeat(Thread& t, Str& self, Size count) {
  if (count <= 0 || self.size == 0) return retain(*t.singletons.empty_str);
  if (count == 1) return exact_str(t, self);
  if (count > kMaxSize / self.size) return t.raise(exc::OverflowError, "repeated string is too long");
  Ref<Str> result = TRY(Str::uninitialized(t, self.size * count, self.character_bound()));
  text::repeat_in_place(result->storage, copy_into(*result, 0, self) * self.width, result->size * self.width);
  return result;
}

Result<Ref<>> str_percent(Thread& t, Object& left, Object& right) {
  if (!is<Str>(left)) return t.not_implemented();
  return percent_format_str(t, left.as<Str>(), right);
}

constinit const TypeSpec kStrIteratorSpec = item_iterator_spec<Str, str_item>("str_iterator");
constinit const TypeSpec kAsciiIteratorSpec = item_iterator_spec<Str, str_item>("str_ascii_iterator");

Result<Ref<>> str_iterate(Thread& t, Str& self) {
  return ItemIterator::make(t, self.is_ascii ? kAsciiIteratorSpec : kStrIteratorSpec, self);
}

Result<Ref<Bytes>> str_encode(Thread& t, Str& self, OmissibleName encoding, OmissibleName errors) {
  if (encoding.text == nullptr && errors.text == nullptr) return encode_utf8(t, self, "strict");
  return encode(t, self, encoding.or_else("utf-8"), errors.or_else("strict"));
}

Result<Ref<Tuple>> str_new_arguments(Thread& t, Str& self) {
  return tuple_of(t, TRY(self.with_characters([&](auto* data) { return Str::from_characters(t, data, self.size); })));
}

// CPython's figure, from which programs deduce a string's width.
Size str_size_of(Thread&, Str& self) {
  Size header = !is_exact<Str>(self) ? 80 : self.is_ascii ? 48 : 72;
  return header + (self.size + 1) * self.width;
}

constexpr Method kStrMethods[] = {
    method<str_encode>("encode($self, /, encoding=?'utf-8', errors=?'strict')",
                       "Write the text as bytes in this encoding."),
    method<str_format>("format($self, /, *args, **kwargs)", "Fill each {field} from the arguments."),
    method<str_format_map>("format_map($self, mapping, /)", "Fill each {field} from a mapping."),
    static_method<str_make_translation>("maketrans(x, y=?, z=?, /)",
                                        "Make a table for translate(), from a dict or from strings of equal length."),
    method<format_method<append_formatted_str>>("__format__($self, format_spec, /)"),
    method<str_new_arguments>("__getnewargs__($self, /)"),
    method<str_size_of>("__sizeof__($self, /)"),
};

Result<void> populate_str(Thread& t, Type& type, Dict& dict) {
  return add_method_rows(t, type, dict, {str_search_methods(), str_case_methods(), str_layout_methods()});
}

}  // namespace

constinit const TypeSpec kStrSpec = {
    .name = "str",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<Str>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_str;
          s.repr = slot<str_repr>;
          s.str = slot<exact_str>;
          s.hash = slot<str_hash>;
          s.compare = str_compare;
          s.iter = slot<str_iterate>;
          s.length = slot<stored_size>;
          s.get_item = slot<str_subscript>;
          s.contains = slot<str_contains_object>;
          s.concat = slot<str_concat>;
          s.repeat = slot<str_repeat>;
          s[BinaryOp::Remainder] = str_percent;
        },
    .methods = kStrMethods,
    .populate = populate_str,
    .doc =
        "str(object='') -> str\nstr(bytes_or_buffer[, encoding[, errors]]) -> str\n\n"
        "Immutable text: a sequence of Unicode code points.",
};

}  // namespace imugi
