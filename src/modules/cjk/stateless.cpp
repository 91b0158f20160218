// Encodings in which a character's first bytes tell its length.
#include "modules/cjk/schemes.h"

namespace imugi::cjk {
namespace {

using enum CharsetId;

// EUC-KR spells out a syllable that it lacks: a filler, then three letters from the filler's row.
constexpr Code kFiller = 0xA4D4;
constexpr Size kSpelledLength = 8;
constexpr std::string_view kInitials = "\xA1\xA2\xA4\xA7\xA8\xA9\xB1\xB2\xB3\xB5\xB6\xB7\xB8\xB9\xBA\xBB\xBC\xBD\xBE";
constexpr std::string_view kFinals =
    "\xD4\xA1\xA2\xA3\xA4\xA5\xA6\xA7\xA9\xAA\xAB\xAC\xAD\xAE\xAF\xB0\xB1\xB2\xB4\xB5\xB6\xB7\xB8\xBA\xBB\xBC\xBD\xBE";
constexpr uint32_t kFirstVowel = 0xBF, kVowels = 21, kFirstSyllable = 0xAC00, kSyllables = 11172;

char32_t read_spelled_syllable(Decoder& d) {
  size_t initial = kInitials.find(static_cast<char>(d.peek(3))), final = kFinals.find(static_cast<char>(d.peek(7)));
  uint32_t vowel = d.peek(5) - kFirstVowel;
  bool is_in_row = d.peek(2) == 0xA4 && d.peek(4) == 0xA4 && d.peek(6) == 0xA4;
  if (!is_in_row || initial >= kInitials.size() || vowel >= kVowels || final >= kFinals.size()) return kUnmapped;
  return kFirstSyllable + (initial * kVowels + vowel) * kFinals.size() + final;
}

void spell_syllable(BytesBuilder& out, uint32_t index) {
  append_code(out, kFiller);
  append_code(out, 0xA400 | static_cast<uint8_t>(kInitials[index / kFinals.size() / kVowels]));
  append_code(out, 0xA400 | (kFirstVowel + index / kFinals.size() % kVowels));
  append_code(out, 0xA400 | static_cast<uint8_t>(kFinals[index % kFinals.size()]));
}

// For a first byte that is no character by itself.
Size sequence_length(Decoder& d, CharsetId id) {
  uint8_t first = d.peek(), second = d.remaining() > 1 ? d.peek(1) : 0;
  switch (id) {
    case EucKr: return static_cast<Code>(first << 8 | second) == kFiller ? kSpelledLength : 2;
    case Gb18030: return second >= '0' && second <= '9' ? 4 : 2;
    case EucJp:
    case EucJis2004:
    case EucJisX0213: return first == 0x8F ? 3 : 2;
    case ShiftJis:
    case ShiftJis2004:
    case ShiftJisX0213: return first == 0x80 || first == 0xA0 || first > (id == ShiftJis ? 0xEA : 0xFC) ? 1 : 2;
    default: return 2;
  }
}

Result<Size> decode_stateless(Decoder& d, const Encoding& encoding, ShiftState&) {
  Charset& charset = *TRY(Charset::open(d.t, encoding.charset));
  while (d.remaining() > 0) {
    Size length = 1;
    char32_t character = charset.decode(d.peek());
    if (character == kUnmapped) {
      length = sequence_length(d, encoding.charset);
      if (length > d.remaining()) return kNeedsMore;
      Code code = 0;
      for (Size i = 0; i < length; ++i) code = code << 8 | d.peek(i);
      character = length == kSpelledLength ? read_spelled_syllable(d) : charset.decode(code);
      if (character == kUnmapped) return 1;
    }
    append_characters(d.out, character);
    d.position += length;
  }
  return kConverted;
}

Result<Size> encode_stateless(Encoder& e, const Encoding& encoding, ShiftState&, bool final) {
  Charset& charset = *TRY(Charset::open(e.t, encoding.charset));
  bool has_pairs = charset.may_start_pair(U'æ') || charset.may_start_pair(U'ê');
  for (; e.position < e.text.size; ++e.position) {
    char32_t character = e.text[e.position];
    Code code = charset.encode(character);
    if (has_pairs && character >= 0x80 && charset.may_start_pair(character)) {
      if (!final && e.position + 1 == e.text.size) return kNeedsMore;
      if (Code joint = code_of_pair(e, charset); joint != kUnmapped) {
        code = joint;
        ++e.position;
      }
    }
    if (code != kUnmapped) {
      append_code(e.out, code);
    } else if (encoding.charset == EucKr && character - kFirstSyllable < kSyllables) {
      spell_syllable(e.out, character - kFirstSyllable);
    } else {
      return 1;
    }
  }
  return kConverted;
}

}  // namespace

constinit const Scheme kStateless = {decode_stateless, encode_stateless};

}  // namespace imugi::cjk
