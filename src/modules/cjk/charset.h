// The character tables of the East Asian encodings.
//
// The C library's iconv knows them. It is asked about one character at a time and each answer is remembered, so
// nothing is loaded in advance and long texts cost one array look-up a character. Where Python's table differs from
// iconv's, a short list of corrections comes first.
#pragma once

#include <iconv.h>

#include <span>

#include "object/vector.h"

namespace imugi::cjk {

// A character's bytes, the first being the most significant.
using Code = uint32_t;
// Stands for a character as well as for a code.
inline constexpr uint32_t kUnmapped = 0xFFFFFFFF;

// A few codes mean a letter and a combining mark, which then share one char32_t.
constexpr char32_t pair_of(char32_t letter, char32_t mark) { return letter << 16 | mark; }
constexpr bool is_pair(char32_t characters) { return characters > 0x10FFFF; }

// clang-format off
enum class CharsetId : uint8_t {
  EucKr, Cp949, Johab, Gb2312, Gbk, Gb18030, Big5, Cp950, Big5Hkscs,
  ShiftJis, Cp932, ShiftJis2004, ShiftJisX0213, EucJp, EucJis2004, EucJisX0213, Greek, Count,
};
// clang-format on

// `count` consecutive codes and characters, or codes that mean nothing.
struct Correction {
  enum Way : uint8_t { Both, OnlyDecoding, OnlyEncoding };
  Code code;
  char32_t character;
  uint32_t count = 1;
  Way way = Both;
};

struct CharsetSpec {
  const char* iconv_name;
  std::span<const Correction> corrections = {}, more_corrections = {};
};
CharsetSpec describe(CharsetId id);

class Charset {
 public:
  // The interpreter's own. Raises LookupError if the C library lacks the table.
  static Result<Charset*> open(Thread& t, CharsetId id);
  Charset() = default;
  Charset(const Charset&) = delete;
  ~Charset();

  char32_t decode(Code code) { return recall(decoded_, code, &Charset::look_up_code); }
  Code encode(char32_t character) { return recall(encoded_, character, &Charset::look_up_character); }
  // The answers so far, by code and by character, with 0 where there is none yet.
  const uint32_t* known_characters() const { return decoded_.data(); }
  const Code* known_codes() const { return encoded_.data(); }
  bool has_pairs() const {
    using enum CharsetId;
    return id_ == Big5Hkscs || id_ == ShiftJis2004 || id_ == ShiftJisX0213 || id_ == EucJis2004 || id_ == EucJisX0213;
  }
  // Whether a mark after this letter could change its code.
  bool may_start_pair(char32_t letter) const;

 private:
  static constexpr uint32_t kRemembered = 0x10000;
  uint32_t recall(Vector<uint32_t>& known, uint32_t key, uint32_t (Charset::*look_up)(uint32_t)) {
    if (key >= kRemembered) return (this->*look_up)(key);
    if (known[key] == 0) known[key] = (this->*look_up)(key);
    return known[key];
  }
  uint32_t look_up_code(Code code);
  Code look_up_character(uint32_t character);

  CharsetId id_{};
  iconv_t decoder_ = nullptr, encoder_ = nullptr;
  Charset* fallback_ = nullptr;  // JIS X 0212 fills the gaps of JIS X 0213.
  Vector<uint32_t> decoded_, encoded_;
};

constexpr int length_of(Code code) { return code > 0xFFFFFF ? 4 : code > 0xFFFF ? 3 : code > 0xFF ? 2 : 1; }

}  // namespace imugi::cjk
