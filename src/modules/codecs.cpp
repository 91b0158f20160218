// _codecs: the registry and the built-in codecs, each of which returns its result and how much input it used.

#include "types/codecs/codecs.h"

#include "bind/bind.h"
#include "types/codecs/coders.h"

namespace imugi {
namespace {

struct HandlerName {
  std::string_view name;
  static Result<HandlerName> convert(Thread& t, Object& argument, Where where) {
    if (t.is_none(argument)) return HandlerName{"strict"};
    if (!is<Str>(argument)) return where.mismatch(t, "str or None", argument);
    return HandlerName{TRY(CString::convert(t, argument, where)).text};
  }
};

// Bytes, or a str as UTF-8.
struct TextOrBytes {
  Buffer buffer;
  std::string_view view;
  static Result<TextOrBytes> convert(Thread& t, Object& argument, Where) {
    if (is<Str>(argument)) return TextOrBytes{{}, TRY(argument.as<Str>().utf8(t))};
    Buffer buffer = TRY(get_buffer(t, argument));
    std::string_view view = buffer.view();
    return TextOrBytes{std::move(buffer), view};
  }
};

using CodecResult = Result<Ref<Tuple>>;

template <class T>
CodecResult with_count(Thread& t, Result<Ref<T>> output, Size count) {
  return tuple_of(t, TRY(output), count);
}

CodecResult with_count(Thread& t, Result<Decoded> result) {
  Decoded decoded = TRY(result);
  return tuple_of(t, std::move(decoded.text), decoded.consumed);
}

Result<Ref<Tuple>> codecs_lookup(Thread& t, CString encoding) { return lookup_codec(t, encoding.text); }
Result<Ref<>> codecs_lookup_error(Thread& t, CString name) { return lookup_error_handler(t, name.text); }
Result<void> codecs_register_error(Thread& t, CString name, Object& handler) {
  return register_error_handler(t, name.text, handler);
}

template <Direction kDirection>
Result<Ref<>> codecs_convert(Thread& t, Object& input, CString encoding, OmissibleName errors) {
  return run_codec(t, *TRY(lookup_codec(t, encoding.text)), kDirection, input, encoding.text, errors.text);
}

CodecResult utf8_encode(Thread& t, Str& text, HandlerName errors) {
  return with_count(t, encode_utf8(t, text, errors.name), text.size);
}
CodecResult utf8_decode(Thread& t, const Buffer& data, HandlerName errors, int final) {
  return with_count(t, decode_utf8(t, data.view(), errors.name, final != 0));
}

CodecResult utf7_encode(Thread& t, Str& text, HandlerName) { return with_count(t, encode_utf7(t, text), text.size); }
CodecResult utf7_decode(Thread& t, const Buffer& data, HandlerName errors, int final) {
  return with_count(t, decode_utf7(t, data.view(), errors.name, final != 0));
}

template <int kUnit>
CodecResult units_encode(Thread& t, Str& text, HandlerName errors, int order) {
  return with_count(t, encode_units(t, text, errors.name, kUnit, order), text.size);
}

template <int kUnit, int kOrder>
CodecResult ordered_units_encode(Thread& t, Str& text, HandlerName errors) {
  return units_encode<kUnit>(t, text, errors, kOrder);
}

template <int kUnit, int kOrder>
CodecResult units_decode(Thread& t, const Buffer& data, HandlerName errors, int final) {
  int order = kOrder;
  return with_count(t, decode_units(t, data.view(), errors.name, kUnit, order, final != 0));
}

template <int kUnit>
CodecResult units_decode_with_order(Thread& t, const Buffer& data, HandlerName errors, int order, int final) {
  Decoded decoded = TRY(decode_units(t, data.view(), errors.name, kUnit, order, final != 0));
  return tuple_of(t, std::move(decoded.text), decoded.consumed, order);
}

template <char32_t kLimit>
CodecResult narrow_encode(Thread& t, Str& text, HandlerName errors) {
  return with_count(t, encode_below(t, text, errors.name, kLimit), text.size);
}
CodecResult ascii_decode(Thread& t, const Buffer& data, HandlerName errors) {
  return with_count(t, decode_ascii(t, data.view(), errors.name), data.size);
}
CodecResult latin1_decode(Thread& t, const Buffer& data, HandlerName) {
  return with_count(t, decode_latin1(t, data.view()), data.size);
}

CodecResult charmap_encode(Thread& t, Str& text, HandlerName errors, Object& mapping) {
  if (t.is_none(mapping)) return narrow_encode<256>(t, text, errors);
  return with_count(t, encode_by_map(t, text, errors.name, mapping), text.size);
}

CodecResult charmap_decode(Thread& t, const Buffer& data, HandlerName errors, Object& mapping) {
  if (t.is_none(mapping)) return latin1_decode(t, data, errors);
  return with_count(t, decode_by_map(t, data.view(), errors.name, mapping), data.size);
}

// Inverts a decoding table, in which U+FFFE marks a byte that has no meaning.
Result<Ref<Dict>> charmap_build(Thread& t, Str& table) {
  if (table.size == 0) return t.raise(exc::TypeError, "bad argument type for built-in operation");
  Ref<Dict> mapping = TRY(Dict::make(t));
  for (Size byte = 0; byte < table.size && byte < 256; ++byte) {
    if (table[byte] != 0xFFFE) TRY(mapping->set(t, *TRY(Int::make(t, table[byte])), retain(Int::cached(t, byte))));
  }
  return mapping;
}

template <bool kRaw>
CodecResult escapes_encode(Thread& t, Str& text, HandlerName) {
  return with_count(t, encode_escapes(t, text, kRaw), text.size);
}

template <bool kRaw>
CodecResult escapes_decode(Thread& t, const TextOrBytes& data, HandlerName errors, int final) {
  return with_count(t, decode_escapes(t, data.view, errors.name, kRaw, final != 0));
}

CodecResult byte_escapes_encode(Thread& t, Bytes& data, HandlerName) {
  BytesBuilder out(t);
  append_escaped_bytes(out, data.view(), '\'');
  return with_count(t, out.finish(), data.size);
}

CodecResult byte_escapes_decode(Thread& t, const TextOrBytes& data, HandlerName errors) {
  return with_count(t, decode_byte_escapes(t, data.view, errors.name), std::ssize(data.view));
}

CodecResult buffer_encode(Thread& t, const TextOrBytes& data, HandlerName) {
  return with_count(t, Bytes::make(t, data.view), std::ssize(data.view));
}

constexpr Method kCodecsFunctions[] = {
    function<register_codec_search>("register($module, search_function, /)"),
    function<unregister_codec_search>("unregister($module, search_function, /)"),
    function<codecs_lookup>("lookup($module, encoding, /)"),
    function<codecs_register_error>("register_error($module, errors, handler, /)"),
    function<codecs_lookup_error>("lookup_error($module, name, /)"),
    function<codecs_convert<Direction::Encode>>("encode($module, /, obj, encoding='utf-8', errors=?)"),
    function<codecs_convert<Direction::Decode>>("decode($module, /, obj, encoding='utf-8', errors=?)"),
    function<utf8_encode>("utf_8_encode($module, str, errors=None, /)"),
    function<utf8_decode>("utf_8_decode($module, data, errors=None, final=False, /)"),
    function<utf7_encode>("utf_7_encode($module, str, errors=None, /)"),
    function<utf7_decode>("utf_7_decode($module, data, errors=None, final=False, /)"),
    function<units_encode<2>>("utf_16_encode($module, str, errors=None, byteorder=0, /)"),
    function<ordered_units_encode<2, -1>>("utf_16_le_encode($module, str, errors=None, /)"),
    function<ordered_units_encode<2, 1>>("utf_16_be_encode($module, str, errors=None, /)"),
    function<units_decode<2, 0>>("utf_16_decode($module, data, errors=None, final=False, /)"),
    function<units_decode<2, -1>>("utf_16_le_decode($module, data, errors=None, final=False, /)"),
    function<units_decode<2, 1>>("utf_16_be_decode($module, data, errors=None, final=False, /)"),
    function<units_decode_with_order<2>>("utf_16_ex_decode($module, data, errors=None, byteorder=0, final=False, /)"),
    function<units_encode<4>>("utf_32_encode($module, str, errors=None, byteorder=0, /)"),
    function<ordered_units_encode<4, -1>>("utf_32_le_encode($module, str, errors=None, /)"),
    function<ordered_units_encode<4, 1>>("utf_32_be_encode($module, str, errors=None, /)"),
    function<units_decode<4, 0>>("utf_32_decode($module, data, errors=None, final=False, /)"),
    function<units_decode<4, -1>>("utf_32_le_decode($module, data, errors=None, final=False, /)"),
    function<units_decode<4, 1>>("utf_32_be_decode($module, data, errors=None, final=False, /)"),
    function<units_decode_with_order<4>>("utf_32_ex_decode($module, data, errors=None, byteorder=0, final=False, /)"),
    function<narrow_encode<128>>("ascii_encode($module, str, errors=None, /)"),
    function<ascii_decode>("ascii_decode($module, data, errors=None, /)"),
    function<narrow_encode<256>>("latin_1_encode($module, str, errors=None, /)"),
    function<latin1_decode>("latin_1_decode($module, data, errors=None, /)"),
    function<charmap_encode>("charmap_encode($module, str, errors=None, mapping=None, /)"),
    function<charmap_decode>("charmap_decode($module, data, errors=None, mapping=None, /)"),
    function<charmap_build>("charmap_build($module, map, /)"),
    function<escapes_encode<false>>("unicode_escape_encode($module, str, errors=None, /)"),
    function<escapes_decode<false>>("unicode_escape_decode($module, data, errors=None, final=True, /)"),
    function<escapes_encode<true>>("raw_unicode_escape_encode($module, str, errors=None, /)"),
    function<escapes_decode<true>>("raw_unicode_escape_decode($module, data, errors=None, final=True, /)"),
    function<byte_escapes_encode>("escape_encode($module, data, errors=None, /)"),
    function<byte_escapes_decode>("escape_decode($module, data, errors=None, /)"),
    function<buffer_encode>("readbuffer_encode($module, data, errors=None, /)"),
};

}  // namespace

extern constinit const ModuleSpec kCodecsModule = {"_codecs", kCodecsFunctions};

}  // namespace imugi
