// Encodings in which a character's first bytes tell its length.
#include <algorithm>

#include "modules/cjk/schemes.h"

namespace imugi::cjk {
namespace {

using enum CharsetId;

// EUC-KR spells out a syllable that it lacks: a filler, then three letters from the filler's row.
constexpr Code kFiller = 0xA4D4;
constexpr char32_t kFillerCharacter = 0x3164;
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

// Most text is ASCII and two-byte codes that have been met before. These two convert it a batch at a time.
constexpr Size kBatch = 2048;

Result<void> decode_familiar(Decoder& d, const Charset& charset, bool has_ascii) {
  const uint32_t* known = charset.known_characters();
  const auto* bytes = reinterpret_cast<const uint8_t*>(d.input.data());
  uint16_t batch[kBatch];
  Size count = 0, position = d.position;
  for (Size last = std::ssize(d.input) - 1; position < last && count < kBatch; ++count) {
    uint8_t first = bytes[position];
    if (first < 0x80 && has_ascii) {
      batch[count] = first;
      ++position;
      continue;
    }
    uint32_t character = first < 0x80 ? 0 : known[first << 8 | bytes[position + 1]];
    if (character - 1 >= 0xFFFF || character == kFillerCharacter) break;
    batch[count] = character;
    position += 2;
  }
  d.position = position;
  if (count > 0) d.out.append(*TRY(Str::from_characters(d.t, batch, count)));
  return {};
}

void encode_familiar(Encoder& e, const Charset& charset) {
  if (e.text.width != 2) return;
  const Code* known = charset.known_codes();
  const uint16_t* characters = e.text.data<uint16_t>();
  char batch[2 * kBatch];
  Size size = 0, position = e.position;
  for (Size end = std::min(e.text.size, position + kBatch); position < end; ++position) {
    Code code = known[characters[position]];
    if (code - 1 >= 0xFFFF) break;
    if (code > 0xFF) batch[size++] = static_cast<char>(code >> 8);
    batch[size++] = static_cast<char>(code);
  }
  e.position = position;
  e.out.append({batch, static_cast<size_t>(size)});
}

Result<Size> decode_stateless(Decoder& d, const Encoding& encoding, ShiftState&) {
  Charset& charset = *TRY(Charset::open(d.t, encoding.charset));
  bool has_ascii = charset.decode('~') == '~';
  while (d.remaining() > 0) {
    TRY(decode_familiar(d, charset, has_ascii));
    if (d.remaining() == 0) break;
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
  bool has_pairs = charset.has_pairs();
  for (; e.position < e.text.size; ++e.position) {
    if (!has_pairs) encode_familiar(e, charset);
    if (e.position == e.text.size) break;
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
