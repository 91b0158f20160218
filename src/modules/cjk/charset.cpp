#include "modules/cjk/charset.h"

#include <array>
#include <bit>
#include <string_view>

namespace imugi::cjk {
namespace {

using enum CharsetId;

// The size of the output, which is 0 if the input is not valid.
size_t convert(iconv_t converter, void* input, size_t size, void* output, size_t room) {
  char *in = static_cast<char*>(input), *out = static_cast<char*>(output);
  bool is_valid = iconv(converter, &in, &size, &out, &room) == 0;
  iconv(converter, nullptr, nullptr, &out, &room);  // Some converters hold a letter back in case a mark follows.
  return is_valid ? out - static_cast<char*>(output) : 0;
}

iconv_t open_converter(const char* to, const char* from) {
  iconv_t converter = iconv_open(to, from);
  return reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter;
}

}  // namespace

Result<Charset*> Charset::open(Thread& t, CharsetId id) {
  Charset& self = t.state<std::array<Charset, static_cast<size_t>(Count)>>()[static_cast<size_t>(id)];
  if (!self.encoded_.empty()) return &self;
  const char* name = describe(id).iconv_name;
  const char* wide = std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE";
  self.id_ = id;
  if (self.decoder_ == nullptr) self.decoder_ = open_converter(wide, name);
  if (self.encoder_ == nullptr) self.encoder_ = open_converter(name, wide);
  if (self.decoder_ == nullptr || self.encoder_ == nullptr)
    return t.raise(exc::LookupError, "the C library's iconv has no table for {}", name);
  if (id == EucJis2004 || id == EucJisX0213) self.fallback_ = TRY(open(t, EucJp));
  TRY(self.decoded_.resize(t, kRemembered));
  TRY(self.encoded_.resize(t, kRemembered));
  return &self;
}

Charset::~Charset() {
  if (decoder_ != nullptr) iconv_close(decoder_);
  if (encoder_ != nullptr) iconv_close(encoder_);
}

bool Charset::may_start_pair(char32_t letter) const {
  if (id_ == Big5Hkscs) return letter == U'Ê' || letter == U'ê';
  return has_pairs() &&
         std::u32string_view(U"æɔəɚʌ˥˩かきくけこカキクケコセツトㇷ").find(letter) != std::u32string_view::npos;
}

uint32_t Charset::look_up_code(Code code) {
  CharsetSpec spec = describe(id_);
  for (auto list : {spec.corrections, spec.more_corrections}) {
    for (const Correction& row : list) {
      if (code - row.code < row.count && row.way != Correction::OnlyEncoding)
        return row.character == kUnmapped ? kUnmapped : row.character + (code - row.code);
    }
  }
  if (code < 0x80) return code;
  uint8_t bytes[4];
  int length = length_of(code);
  for (int i = 0; i < length; ++i) bytes[i] = code >> (8 * (length - 1 - i));
  char32_t text[4];
  size_t count = convert(decoder_, bytes, length, text, sizeof(text)) / sizeof(char32_t);
  if (count == 1) return text[0];
  if (count == 2 && length == 2 && may_start_pair(text[0])) return pair_of(text[0], text[1]);
  return fallback_ != nullptr && length == 3 ? fallback_->decode(code) : kUnmapped;
}

Code Charset::look_up_character(uint32_t character) {
  CharsetSpec spec = describe(id_);
  for (auto list : {spec.corrections, spec.more_corrections}) {
    for (const Correction& row : list) {
      if (row.character != kUnmapped && character - row.character < row.count && row.way != Correction::OnlyDecoding)
        return row.code + (character - row.character);
    }
  }
  if (character < 0x80) return character;
  char32_t text[2] = {character};
  if (is_pair(character)) text[0] = character >> 16, text[1] = character & 0xFFFF;
  uint8_t bytes[8];
  size_t length = convert(encoder_, text, is_pair(character) ? 8 : 4, bytes, sizeof(bytes));
  Code code = 0;
  for (size_t i = 0; i < length; ++i) code = code << 8 | bytes[i];
  // Python writes IBM's extra characters with NEC's codes for them.
  if (id_ == Cp932 && code >= 0xFA40) {
    for (Code other = 0xED40; other <= 0xEEFC; ++other) {
      if (decode(other) == character) return other;
    }
  }
  // iconv also offers look-alikes, which do not come back as they went in.
  if (length > 0 && decode(code) == character) return code;
  code = fallback_ != nullptr ? fallback_->encode(character) : kUnmapped;
  return code != kUnmapped && length_of(code) == 3 && decode(code) == character ? code : kUnmapped;
}

}  // namespace imugi::cjk
