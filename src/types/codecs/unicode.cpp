// UTF-8, UTF-16 and UTF-32.

#include "base/unicode.h"

#include "base/utf8.h"
#include "object/characters.h"
#include "types/codecs/coders.h"

namespace imugi {
namespace {

constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr const char* kSurrogatesNotAllowed = "surrogates not allowed";

Size next_surrogate(Str& text, Size position) {
  if (text.width == 1) return text.size;
  return text.with_characters([&](auto* data) {
    while (position < text.size && !unicode::is_surrogate(data[position])) ++position;
    return position;
  });
}

// The start of an encoded surrogate is also worth waiting on, since a handler may accept the whole.
bool may_continue(std::string_view rest, utf8::Fault fault) {
  return fault == utf8::Fault::Truncated ||
         (rest.size() == 2 && utf8::scan(rest, true).fault == utf8::Fault::Truncated);
}

const char* unit_encoding_name(int unit, int order) {
  if (unit == 2) return order == 0 ? "utf-16" : order < 0 ? "utf-16-le" : "utf-16-be";
  return order == 0 ? "utf-32" : order < 0 ? "utf-32-le" : "utf-32-be";
}

char32_t read_unit(std::string_view bytes, Size position, int unit, int order) {
  char32_t value = 0;
  for (int i = 0; i < unit; ++i)
    value = value << 8 | static_cast<uint8_t>(bytes[position + (order > 0 ? i : unit - 1 - i)]);
  return value;
}

}  // namespace

Result<Ref<Bytes>> encode_utf8(Thread& t, Str& text, std::string_view errors) {
  if (text.is_ascii) return Bytes::make(t, text.ascii());
  if (errors == "surrogatepass" || next_surrogate(text, 0) == text.size) {
    Ref<Bytes> result = TRY(Bytes::uninitialized(t, utf8_size(text, 0, text.size)));
    write_utf8(reinterpret_cast<char*>(result->data), text, 0, text.size);
    return result;
  }
  Encoder encoder(t, "utf-8", text, errors);
  while (true) {
    Size end = next_surrogate(text, encoder.position);
    if (char* out = encoder.out.extend(utf8_size(text, encoder.position, end)))
      write_utf8(out, text, encoder.position, end);
    if (end == text.size) return encoder.out.finish();
    encoder.position = end;
    while (unicode::is_surrogate(text[end])) ++end;
    Ref<Str> replacement = TRY(encoder.fail(end, kSurrogatesNotAllowed));
    if (!replacement->is_ascii) return encoder.give_up();
    encoder.out.append(replacement->ascii());
  }
}

Result<Decoded> decode_utf8(Thread& t, std::string_view bytes, std::string_view errors, bool final) {
  if (utf8::is_ascii(bytes)) return Decoded{TRY(Str::from_ascii(t, bytes)), std::ssize(bytes)};
  bool allow_surrogates = errors == "surrogatepass";
  utf8::Scan scan = utf8::scan(bytes, allow_surrogates);
  if (scan.fault == utf8::Fault::None || (!final && scan.fault == utf8::Fault::Truncated)) {
    return Decoded{TRY(str_from_scanned_utf8(t, bytes.data(), static_cast<Size>(scan.length), scan.ceiling)),
                   static_cast<Size>(scan.size)};
  }
  Decoder decoder(t, "utf-8", bytes, errors, final);
  while (true) {
    decoder.out.append(decoder.input.substr(decoder.position, scan.size));
    decoder.position += static_cast<Size>(scan.size);
    if (scan.fault == utf8::Fault::None || (!final && may_continue(decoder.input.substr(decoder.position), scan.fault)))
      break;
    if (allow_surrogates) scan = utf8::scan(decoder.input.substr(decoder.position));  // Blame as strict UTF-8 does.
    TRY(decoder.fail(static_cast<Size>(scan.fault_size), utf8::describe(scan.fault)));
    scan = utf8::scan(decoder.input.substr(decoder.position), allow_surrogates);
  }
  return decoder.finish();
}

Result<Ref<Bytes>> encode_units(Thread& t, Str& text, std::string_view errors, int unit, int order) {
  if (order <= 0 && text.width <= unit && next_surrogate(text, 0) == text.size) {  // Only the width changes.
    Size mark = order == 0 ? unit : 0;
    Ref<Bytes> result = TRY(Bytes::uninitialized(t, mark + text.size * unit));
    std::memcpy(result->data, &kByteOrderMark, mark);
    copy_characters(result->data + mark, unit, text.storage, text.width, text.size);
    return result;
  }
  Encoder encoder(t, unit_encoding_name(unit, order), text, errors);
  auto write = [&](char32_t value) {
    for (int i = 0; i < unit; ++i) encoder.out.append(value >> 8 * (order > 0 ? unit - 1 - i : i));
  };
  if (order == 0) write(kByteOrderMark);
  while (encoder.position < text.size) {
    char32_t c = text[encoder.position];
    if (unicode::is_surrogate(c)) {
      Ref<Str> replacement = TRY(encoder.fail(encoder.position + 1, kSurrogatesNotAllowed, unit));
      if (!replacement->is_ascii) return encoder.give_up();
      for (char letter : replacement->ascii()) write(letter);
      continue;
    }
    if (unit == 2 && c > 0xFFFF) {
      write(unicode::high_surrogate(c));
      c = unicode::low_surrogate(c);
    }
    write(c);
    ++encoder.position;
  }
  return encoder.out.finish();
}

Result<Decoded> decode_units(Thread& t, std::string_view bytes, std::string_view errors, int unit, int& order,
                             bool final) {
  Decoder decoder(t, nullptr, bytes, errors, final);
  if (order == 0 && std::ssize(bytes) >= unit) {
    order = read_unit(bytes, 0, unit, -1) == kByteOrderMark  ? -1
            : read_unit(bytes, 0, unit, 1) == kByteOrderMark ? 1
                                                             : 0;
    if (order != 0) decoder.position = unit;
  }
  decoder.encoding = unit_encoding_name(unit, order > 0 ? 1 : -1);
  while (Size remaining = decoder.remaining()) {
    char32_t c = remaining >= unit ? read_unit(decoder.input, decoder.position, unit, order) : 0;
    bool starts_pair = unit == 2 && unicode::is_high_surrogate(c);
    if (remaining < (starts_pair ? 4 : unit)) {
      if (!final) break;
      TRY(decoder.fail(remaining, starts_pair ? "unexpected end of data" : "truncated data"));
    } else if (starts_pair) {
      char32_t low = read_unit(decoder.input, decoder.position + 2, unit, order);
      if (unicode::is_low_surrogate(low)) {
        decoder.out.append(unicode::join_surrogates(c, low));
        decoder.position += 4;
      } else {
        TRY(decoder.fail(unit, "illegal UTF-16 surrogate"));
      }
    } else if (unicode::is_surrogate(c)) {
      TRY(decoder.fail(unit,
                       unit == 2 ? "illegal encoding" : "code point in surrogate code point range(0xd800, 0xe000)"));
    } else if (c > unicode::kMaxCodePoint) {
      TRY(decoder.fail(unit, "code point not in range(0x110000)"));
    } else {
      decoder.out.append(c);
      decoder.position += unit;
    }
  }
  return decoder.finish();
}

}  // namespace imugi
