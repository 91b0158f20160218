// The built-in codecs, and the state through which each reports what it cannot convert.
#pragma once

#include "object/bytes_builder.h"
#include "object/str_builder.h"

namespace imugi {

struct Decoded {
  Ref<Str> text;
  Size consumed;
};

class Decoder {
 public:
  // Unless `final`, a sequence that the input cuts short is left for next time.
  Decoder(Thread& t, const char* encoding, std::string_view input, std::string_view errors, bool final = true)
      : t(t), encoding(encoding), input(input), errors(errors), final(final), out(t), given_size_(std::ssize(input)) {}

  Size remaining() const { return std::ssize(input) - position; }
  uint8_t peek(Size offset = 0) const { return input[position + offset]; }
  // Blames `count` bytes from `position` on. If the error handler recovers, its text is added and `position` moves
  // to where it says; it may even exchange `input`.
  Result<void> fail(Size count, std::string_view reason);
  Result<Decoded> finish() { return Decoded{TRY(out.finish()), final ? given_size_ : position}; }

  Thread& t;
  const char* encoding;
  std::string_view input;
  std::string_view errors;
  bool final;
  Size position = 0;
  StrBuilder out;

 private:
  Ref<> exception_;
  Ref<> exchanged_input_;
  Size given_size_;
};

class Encoder {
 public:
  Encoder(Thread& t, const char* encoding, Str& text, std::string_view errors)
      : t(t), encoding(encoding), text(text), errors(errors), out(t) {}

  // Blames the characters from `position` to `end`. If the error handler recovers, `position` moves to where it says,
  // and its bytes are added if they make whole units. Text that it gives comes back, for the codec to encode.
  Result<Ref<Str>> fail(Size end, const char* reason, Size unit = 1);
  // Raises the last failure after all, when the handler's text cannot be encoded either.
  Failure give_up() { return t.raise(retain(exception_)); }

  Thread& t;
  const char* encoding;
  Str& text;
  std::string_view errors;
  Size position = 0;
  BytesBuilder out;

 private:
  Ref<> exception_;
};

Result<Ref<Bytes>> encode_utf8(Thread& t, Str& text, std::string_view errors);
Result<Decoded> decode_utf8(Thread& t, std::string_view bytes, std::string_view errors, bool final = true);

// ASCII if `limit` is 128, and Latin-1 if it is 256.
Result<Ref<Bytes>> encode_below(Thread& t, Str& text, std::string_view errors, char32_t limit);
Result<Ref<Str>> decode_ascii(Thread& t, std::string_view bytes, std::string_view errors);
Result<Ref<Str>> decode_latin1(Thread& t, std::string_view bytes);

// UTF-16 if `unit` is 2, and UTF-32 if it is 4. `order` is negative for little-endian, positive for big-endian, and
// zero to write or look for a byte order mark; decoding sets it if it finds one.
Result<Ref<Bytes>> encode_units(Thread& t, Str& text, std::string_view errors, int unit, int order);
Result<Decoded> decode_units(Thread& t, std::string_view bytes, std::string_view errors, int unit, int& order,
                             bool final = true);

Result<Ref<Bytes>> encode_utf7(Thread& t, Str& text);
Result<Decoded> decode_utf7(Thread& t, std::string_view bytes, std::string_view errors, bool final);

Result<Ref<Bytes>> encode_by_map(Thread& t, Str& text, std::string_view errors, Object& mapping);
Result<Ref<Str>> decode_by_map(Thread& t, std::string_view bytes, std::string_view errors, Object& mapping);

// The backslash escapes of string literals; if `raw`, only \u and \U.
Result<Ref<Bytes>> encode_escapes(Thread& t, Str& text, bool raw);
Result<Decoded> decode_escapes(Thread& t, std::string_view bytes, std::string_view errors, bool raw, bool final);
// Those of bytes literals.
void append_escaped_bytes(BytesBuilder& out, std::string_view bytes, char quote);
Result<Ref<Bytes>> decode_byte_escapes(Thread& t, std::string_view bytes, std::string_view errors);

// Adds "strict", "ignore" and the rest to a table of handlers.
Result<void> add_standard_error_handlers(Thread& t, Dict& handlers);

}  // namespace imugi
