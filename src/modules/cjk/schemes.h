// The ways in which East Asian encodings lay their codes out in bytes.
#pragma once

#include "modules/cjk/charset.h"
#include "types/codecs/coders.h"

namespace imugi::cjk {

struct Encoding;

// What a stream's escape sequences have selected so far. Programs see it through getstate(), in CPython's layout.
struct ShiftState {
  uint8_t sets[4];
  uint8_t flags;
  uint8_t unused[3];
};

// What a scheme answers. A positive answer is the length of input that is illegal.
inline constexpr Size kConverted = 0, kNeedsMore = -1;

// Both functions convert as far as they can, and answer for the place at which they stop.
struct Scheme {
  Result<Size> (*decode)(Decoder&, const Encoding&, ShiftState&);
  Result<Size> (*encode)(Encoder&, const Encoding&, ShiftState&, bool final);
  void (*unshift)(BytesBuilder&, ShiftState&) = nullptr;  // Returns to ASCII.
  ShiftState encoder_start = {}, decoder_start = {};
};

struct Encoding {
  const char* name;
  std::string_view region;  // The end of its module's name.
  const Scheme* scheme;
  CharsetId charset;
  std::string_view sets = {};  // For ISO 2022: those that it may select, in order of preference.
};

extern const Scheme kStateless, kHz, kIso2022;

inline void append_code(BytesBuilder& out, Code code) {
  for (int shift = 8 * length_of(code); shift > 0;) out.append(code >> (shift -= 8) & 0xFF);
}

inline void append_characters(StrBuilder& out, char32_t characters) {
  if (is_pair(characters)) out.append(static_cast<char32_t>(characters >> 16));
  out.append(is_pair(characters) ? static_cast<char32_t>(characters & 0xFFFF) : characters);
}

// The code of the letter at the encoder's position together with the next character, if they have one.
inline Code code_of_pair(Encoder& e, Charset& charset) {
  char32_t mark = e.position + 1 < e.text.size ? e.text[e.position + 1] : 0;
  if ((mark < 0x2E5 || mark > 0x30C) && mark != 0x309A) return kUnmapped;
  return charset.encode(pair_of(e.text[e.position], mark));
}

}  // namespace imugi::cjk
