// ASCII, Latin-1, and the encodings that a table defines.

#include "base/unicode.h"
#include "base/utf8.h"
#include "object/protocols.h"
#include "types/codecs/coders.h"

namespace imugi {
namespace {

constexpr const char* kUndefined = "character maps to <undefined>";
constexpr char32_t kUnmapped = 0xFFFE;

// Null where the mapping has nothing, or None.
Maybe find_mapped(Thread& t, Object& mapping, char32_t code) {
  Ref<Int> key = TRY(Int::make(t, code));
  Maybe found = find_item(t, mapping, *key);
  if (found.failed() && !t.catch_error(exc::LookupError)) return Failure{};
  Ref<> value = found.or_null();
  if (value && t.is_none(*value)) return nullptr;
  return value;
}

// Whether the character can be encoded. If so, and `out` is given, its bytes are added.
Result<bool> encode_mapped(Thread& t, Object& mapping, char32_t c, BytesBuilder* out) {
  Ref<> value = TRY(find_mapped(t, mapping, c));
  if (!value) return false;
  if (is<Int>(*value)) {
    uint64_t byte = value->as<Int>().to_uint64().value_or(UINT64_MAX);
    if (byte > 0xFF) return t.raise(exc::TypeError, "character mapping must be in range(256)");
    if (out != nullptr) out->append(byte);
  } else if (!is<Bytes>(*value)) {
    return t.raise(exc::TypeError, "character mapping must return integer, bytes or None, not {}", *value->type);
  } else if (out != nullptr) {
    out->append(value->as<Bytes>().view());
  }
  return true;
}

// Whether the byte can be decoded. If so, its text is added.
Result<bool> decode_mapped(Thread& t, Object& mapping, uint8_t byte, StrBuilder& out) {
  char32_t c = kUnmapped;
  if (is_exact<Str>(mapping)) {
    if (byte < mapping.as<Str>().size) c = mapping.as<Str>()[byte];
  } else if (Ref<> value = TRY(find_mapped(t, mapping, byte))) {
    if (is<Int>(*value)) {
      uint64_t code = value->as<Int>().to_uint64().value_or(UINT64_MAX);
      if (code > unicode::kMaxCodePoint) return t.raise(exc::TypeError, "character mapping must be in range(0x110000)");
      c = static_cast<char32_t>(code);
    } else if (!is<Str>(*value)) {
      return t.raise(exc::TypeError, "character mapping must return integer, None or str");
    } else if (value->as<Str>().size == 1) {
      c = value->as<Str>()[0];
    } else {
      out.append(value->as<Str>());
      return true;
    }
  }
  if (c != kUnmapped) out.append(c);
  return c != kUnmapped;
}

std::string_view narrow_view(Str& text) { return {text.data<char>(), static_cast<size_t>(text.size)}; }

}  // namespace

Result<Ref<Bytes>> encode_below(Thread& t, Str& text, std::string_view errors, char32_t limit) {
  if (text.character_bound() < limit) return Bytes::make(t, narrow_view(text));
  Encoder encoder(t, limit == 128 ? "ascii" : "latin-1", text, errors);
  while (encoder.position < text.size) {
    Size end = encoder.position;
    while (text[end] >= limit) ++end;
    if (end == encoder.position) {
      encoder.out.append(text[encoder.position++]);
      continue;
    }
    Ref<Str> replacement =
        TRY(encoder.fail(end, limit == 128 ? "ordinal not in range(128)" : "ordinal not in range(256)"));
    if (replacement->character_bound() >= limit) return encoder.give_up();
    encoder.out.append(narrow_view(*replacement));
  }
  return encoder.out.finish();
}

Result<Ref<Str>> decode_ascii(Thread& t, std::string_view bytes, std::string_view errors) {
  if (utf8::is_ascii(bytes)) return Str::from_ascii(t, bytes);
  Decoder decoder(t, "ascii", bytes, errors);
  while (decoder.remaining() > 0) {
    if (decoder.peek() < 0x80) {
      decoder.out.append(decoder.input[decoder.position++]);
    } else {
      TRY(decoder.fail(1, "ordinal not in range(128)"));
    }
  }
  return decoder.out.finish();
}

Result<Ref<Str>> decode_latin1(Thread& t, std::string_view bytes) {
  return Str::from_characters(t, reinterpret_cast<const uint8_t*>(bytes.data()), std::ssize(bytes));
}

Result<Ref<Bytes>> encode_by_map(Thread& t, Str& text, std::string_view errors, Object& mapping) {
  Encoder encoder(t, "charmap", text, errors);
  while (encoder.position < text.size) {
    if (TRY(encode_mapped(t, mapping, text[encoder.position], &encoder.out))) {
      ++encoder.position;
      continue;
    }
    Size end = encoder.position + 1;
    while (end < text.size && !TRY(encode_mapped(t, mapping, text[end], nullptr))) ++end;
    Ref<Str> replacement = TRY(encoder.fail(end, kUndefined));
    for (Size i = 0; i < replacement->size; ++i) {
      if (!TRY(encode_mapped(t, mapping, (*replacement)[i], &encoder.out))) return encoder.give_up();
    }
  }
  return encoder.out.finish();
}

Result<Ref<Str>> decode_by_map(Thread& t, std::string_view bytes, std::string_view errors, Object& mapping) {
  Decoder decoder(t, "charmap", bytes, errors);
  while (decoder.remaining() > 0) {
    if (TRY(decode_mapped(t, mapping, decoder.peek(), decoder.out))) {
      ++decoder.position;
    } else {
      TRY(decoder.fail(1, kUndefined));
    }
  }
  return decoder.out.finish();
}

}  // namespace imugi
