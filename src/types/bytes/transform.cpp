// The methods of bytes and bytearray that classify, pad, join, translate or spell out their bytes.

#include "base/ascii.h"
#include "base/utf8.h"
#include "types/bytes/methods.h"
#include "types/codecs/coders.h"
#include "types/text/algorithms.h"
#include "types/text/rows.h"

namespace imugi {
namespace {

template <bool (*kTest)(char32_t)>
bool bytes_is_all(Thread&, VarObject& self) {
  return self.size > 0 && std::all_of(byte_data(self), byte_data(self) + self.size, kTest);
}

template <bool (*kWanted)(char32_t), bool (*kUnwanted)(char32_t)>
bool bytes_is_in_case(Thread&, VarObject& self) {
  uint8_t *first = byte_data(self), *last = first + self.size;
  return std::any_of(first, last, kWanted) && std::none_of(first, last, kUnwanted);
}

bool bytes_is_ascii(Thread&, VarObject& self) { return utf8::is_ascii(bytes_in(self)); }

// Whether the letter at `index` is to be a capital.
using CaseRule = bool(const uint8_t* bytes, Size index);
bool never_capital(const uint8_t*, Size) { return false; }
bool always_capital(const uint8_t*, Size) { return true; }
bool capital_if_first(const uint8_t*, Size index) { return index == 0; }
bool capital_if_small(const uint8_t* bytes, Size index) { return ascii::is_lower(bytes[index]); }
bool capital_if_starts_word(const uint8_t* bytes, Size index) {
  return index == 0 || !ascii::is_alpha(bytes[index - 1]);
}

bool bytes_is_title(Thread&, VarObject& self) {
  const uint8_t* bytes = byte_data(self);
  for (Size i = 0; i < self.size; ++i) {
    if (ascii::is_alpha(bytes[i]) && ascii::is_upper(bytes[i]) != capital_if_starts_word(bytes, i)) return false;
  }
  return std::any_of(bytes, bytes + self.size, ascii::is_alpha);
}

template <CaseRule& kRule>
Result<Ref<>> bytes_change_case(Thread& t, VarObject& self) {
  Ref<> result = TRY(unset_bytes_like(t, self, self.size));
  uint8_t *in = byte_data(self), *out = byte_data(*result);
  for (Size i = 0, size = self.size; i < size; ++i)
    out[i] = kRule(in, i) ? ascii::to_upper(in[i]) : ascii::to_lower(in[i]);
  return result;
}

struct FillByte {
  uint8_t value;
  static Result<FillByte> convert(Thread& t, Object& argument, Where where) {
    if (is_bytes_or_bytearray(argument) && bytes_in(argument).size() == 1) return FillByte{*byte_data(argument)};
    return where.mismatch(t, "a byte string of length 1", argument);
  }
};

template <text::Side kSide>
Result<Ref<>> bytes_justify(Thread& t, VarObject& self, Size width, FillByte fill) {
  if (width <= self.size) return bytes_part(t, self, 0, self.size);
  Ref<> result = TRY(unset_bytes_like(t, self, width));
  std::fill_n(byte_data(*result), width, fill.value);
  std::copy_n(byte_data(self), self.size, byte_data(*result) + text::left_padding(kSide, width - self.size, width));
  return result;
}

Result<Ref<>> bytes_zero_fill(Thread& t, VarObject& self, Size width) {
  Ref<> result = TRY(bytes_justify<text::Side::Right>(t, self, width, {'0'}));
  if (width > self.size && (*byte_data(self) == '+' || *byte_data(self) == '-')) {
    std::swap(byte_data(*result)[0], byte_data(*result)[width - self.size]);
  }
  return result;
}

Result<Ref<>> finish_like(Thread& t, VarObject& self, BytesBuilder& out) {
  Ref<Bytes> result = TRY(out.finish());
  if (is<Bytes>(self)) return result;
  return bytes_like(t, self, result->view());
}

Result<Ref<>> bytes_expand_tabs(Thread& t, VarObject& self, int tab_size) {
  BytesBuilder out(t);
  text::expand_tabs(out, byte_span(bytes_in(self)), tab_size);
  return finish_like(t, self, out);
}

Result<Ref<>> bytes_join(Thread& t, VarObject& self, Object& iterable) {
  if (!is_iterable(iterable)) return t.raise(exc::TypeError, "can only join an iterable");
  Buffer separator = TRY(get_buffer(t, self));
  Ref<List> parts = is_exact<List>(iterable) ? retain(iterable.as<List>()) : TRY(List::from_iterable(t, iterable));
  if (parts->size == 1 && is<Bytes>(self) && is_exact<Bytes>((*parts)[0])) return retain((*parts)[0]);
  // Lending a buffer runs no Python code, so each part is the same on both passes.
  auto contents = [&](Size index) -> Result<std::string_view> {
    Object& part = (*parts)[index];
    if (is<Bytes>(part)) return part.as<Bytes>().view();
    if (Result<Buffer> buffer = get_buffer(t, part); !buffer.failed()) return buffer.take().view();
    return t.raise(exc::TypeError, "sequence item {}: expected a bytes-like object, {} found", index, *part.type);
  };
  Size size = 0;
  for (Size i = 0; i < parts->size; ++i) {
    if (__builtin_add_overflow(size, TRY(contents(i)).size() + (i > 0 ? separator.size : 0), &size)) {
      return t.raise(exc::OverflowError, "join() result is too long");
    }
  }
  Ref<> result = TRY(unset_bytes_like(t, self, size));
  uint8_t* out = byte_data(*result);
  auto write = [&](std::string_view bytes) {
    copy_bytes(std::exchange(out, out + bytes.size()), bytes.data(), bytes.size());
  };
  for (Size i = 0; i < parts->size; ++i) {
    if (i > 0) write(separator.view());
    write(TRY(contents(i)));
  }
  return result;
}

Result<Ref<>> bytes_translate(Thread& t, VarObject& self, std::optional<Buffer> table, Object& to_delete) {
  if (table && table->size != 256) return t.raise(exc::ValueError, "translation table must be 256 characters long");
  Buffer deleted = TRY(get_buffer(t, to_delete));
  bool is_deleted[256] = {};
  for (uint8_t byte : byte_span(deleted.view())) is_deleted[byte] = true;
  BytesBuilder out(t);
  if (char* first = out.extend(self.size)) {
    char* next = first;
    const uint8_t* mapping = table ? table->data : nullptr;
    for (uint8_t byte : byte_span(bytes_in(self))) {
      *next = static_cast<char>(mapping != nullptr ? mapping[byte] : byte);
      next += !is_deleted[byte];
    }
    out.truncate(next - first);
  }
  if (out.view() == bytes_in(self)) return bytes_part(t, self, 0, self.size);
  return finish_like(t, self, out);
}

Result<Ref<Str>> bytes_decode(Thread& t, VarObject& self, OmissibleName encoding, OmissibleName errors) {
  if (encoding.text == nullptr && errors.text == nullptr && utf8::is_ascii(bytes_in(self)))
    return Str::from_ascii(t, bytes_in(self));
  if (is<Bytes>(self)) return decode(t, self.as<Bytes>().view(), encoding.or_else("utf-8"), errors.or_else("strict"));
  return decode(t, TRY(get_buffer(t, self)).view(), encoding.or_else("utf-8"), errors.or_else("strict"));
}

Result<Ref<Str>> bytes_hex(Thread& t, VarObject& self, Object* separator, int group_size) {
  return bytes_to_hex(t, TRY(get_buffer(t, self)).view(), separator, group_size);
}

Result<char> hex_separator(Thread& t, Object& separator) {
  if (TRY(length(t, separator)) != 1) return t.raise(exc::ValueError, "sep must be length 1.");
  if (!is<Str>(separator) && !is<Bytes>(separator)) return t.raise(exc::TypeError, "sep must be str or bytes.");
  char32_t c = is<Str>(separator) ? separator.as<Str>()[0] : separator.as<Bytes>().data[0];
  if (c >= 0x80) return t.raise(exc::ValueError, "sep must be ASCII.");
  return static_cast<char>(c);
}

constexpr Method kBytesTransformMethods[] = {
    method<bytes_is_all<ascii::is_alpha>>("isalpha($self, /)",
                                          "Tell whether there are bytes, and all are ASCII letters."),
    method<bytes_is_all<ascii::is_alnum>>("isalnum($self, /)",
                                          "Tell whether there are bytes, and all are ASCII letters or digits."),
    method<bytes_is_all<ascii::is_digit>>("isdigit($self, /)",
                                          "Tell whether there are bytes, and all are ASCII digits."),
    method<bytes_is_all<ascii::is_space>>("isspace($self, /)",
                                          "Tell whether there are bytes, and all are ASCII white space."),
    method<bytes_is_in_case<ascii::is_lower, ascii::is_upper>>(
        "islower($self, /)", "Tell whether there are cased letters, and all are small."),
    method<bytes_is_in_case<ascii::is_upper, ascii::is_lower>>(
        "isupper($self, /)", "Tell whether there are cased letters, and all are capitals."),
    method<bytes_is_title>("istitle($self, /)", "Tell whether there are words, each a capital and then small letters."),
    method<bytes_is_ascii>("isascii($self, /)", "Tell whether every byte is below 128."),
    method<bytes_change_case<never_capital>>("lower($self, /)", "Return a copy in small letters."),
    method<bytes_change_case<always_capital>>("upper($self, /)", "Return a copy in capitals."),
    method<bytes_change_case<capital_if_first>>(
        "capitalize($self, /)", "Return a copy that starts with a capital and goes on in small letters."),
    method<bytes_change_case<capital_if_small>>("swapcase($self, /)",
                                                "Return a copy with capitals and small letters exchanged."),
    method<bytes_change_case<capital_if_starts_word>>("title($self, /)",
                                                      "Return a copy in which each word is capitalized."),
    method<bytes_justify<text::Side::Left>>("ljust($self, width, fillchar=b' ', /)",
                                            "Pad on the right up to this width."),
    method<bytes_justify<text::Side::Right>>("rjust($self, width, fillchar=b' ', /)",
                                             "Pad on the left up to this width."),
    method<bytes_justify<text::Side::Both>>("center($self, width, fillchar=b' ', /)",
                                            "Pad on both sides up to this width."),
    method<bytes_zero_fill>("zfill($self, width, /)", "Pad with zeros on the left, after any sign, up to this width."),
    method<bytes_expand_tabs>("expandtabs($self, /, tabsize=8)",
                              "Replace each tab with spaces up to the next tab stop."),
    method<bytes_join>("join($self, iterable_of_bytes, /)", "Concatenate the items, with this between each two."),
    method<bytes_translate>("translate($self, table, /, delete=b'')",
                            "Drop the bytes in delete, and map the rest through a table of 256."),
    method<bytes_decode>("decode($self, /, encoding=?'utf-8', errors=?'strict')",
                         "Read the bytes as text in this encoding."),
    method<bytes_hex>("hex($self, /, sep=?, bytes_per_sep=1)", "Write two hexadecimal digits for each byte."),
};

}  // namespace

Result<void> add_common_bytes_methods(Thread& t, Type& type, Dict& dict) {
  return add_method_rows(t, type, dict, {bytes_search_methods(), kBytesTransformMethods});
}

Result<Ref<Bytes>> bytes_make_translation(Thread& t, const Buffer& from, const Buffer& to) {
  if (from.size != to.size) return t.raise(exc::ValueError, "maketrans arguments must have same length");
  char table[256];
  for (int i = 0; i < 256; ++i) table[i] = static_cast<char>(i);
  for (Size i = 0; i < from.size; ++i) table[from.data[i]] = to.view()[i];
  return Bytes::make(t, {table, sizeof table});
}

Result<Ref<Str>> bytes_repr(Thread& t, std::string_view bytes) {
  char quote = bytes.find('\'') != bytes.npos && bytes.find('"') == bytes.npos ? '"' : '\'';
  BytesBuilder out(t);
  out.append('b');
  out.append(quote);
  append_escaped_bytes(out, bytes, quote);
  out.append(quote);
  return Str::from_ascii(t, TRY(out.finish())->view());
}

// Groups are counted from the right, or from the left if their size is negative.
Result<Ref<Str>> bytes_to_hex(Thread& t, std::string_view bytes, Object* separator, int group_size) {
  char mark = separator != nullptr ? TRY(hex_separator(t, *separator)) : '\0';
  Size size = std::ssize(bytes), group = separator != nullptr && group_size != 0 ? std::abs(Size{group_size}) : size;
  if (size == 0) return retain(*t.singletons.empty_str);
  Ref<Str> result = TRY(Str::uninitialized(t, 2 * size + (size - 1) / group, 0x7f));
  char* out = result->data<char>();
  Size left_in_group = group_size > 0 ? (size - 1) % group + 1 : group;
  for (uint8_t byte : byte_span(bytes)) {
    if (left_in_group-- == 0) *out++ = mark, left_in_group = group - 1;
    *out++ = ascii::hex_digit(byte >> 4);
    *out++ = ascii::hex_digit(byte);
  }
  return result;
}

Result<Ref<>> bytes_from_hex(Thread& t, Type& type, Str& text) {
  auto refuse = [&](Size position) {
    return t.raise(exc::ValueError, "non-hexadecimal number found in fromhex() arg at position {}", position);
  };
  for (Size i = 0; !text.is_ascii; ++i) {
    if (text[i] >= 0x80) return refuse(i);
  }
  BytesBuilder out(t);
  for (Size i = 0; i < text.size; ++i) {
    if (ascii::is_space(text[i])) continue;
    int high = ascii::digit_value(text[i]);
    if (high >= 16 || !ascii::is_hex_digit(text[++i])) return refuse(i);
    out.append(high << 4 | ascii::digit_value(text[i]));
  }
  Ref<> result = TRY(out.finish());
  if (&type == t.types.bytes) return result;
  return call(t, type, result);
}

}  // namespace imugi
