// Seven-bit encodings, in which escape sequences change what the following bytes mean: HZ and ISO 2022.
#include "modules/cjk/schemes.h"

namespace imugi::cjk {
namespace {

using enum CharsetId;

constexpr Code kHighBits = 0x8080;  // What EUC adds to a row and a cell.

// --- HZ. The first byte of the state says whether the text is in Chinese. ---

Result<Size> decode_hz(Decoder& d, const Encoding&, ShiftState& state) {
  Charset& charset = *TRY(Charset::open(d.t, Gb2312));
  uint8_t& is_chinese = state.sets[0];
  while (d.remaining() > 0) {
    uint8_t first = d.peek();
    if (first >= 0x80) return 1;
    Size length = first == '~' || is_chinese != 0 ? 2 : 1;
    if (length > d.remaining()) return kNeedsMore;
    uint8_t last = d.peek(length - 1);
    if (first == '~' && last == (is_chinese != 0 ? '}' : '{')) {
      is_chinese = is_chinese != 0 ? 0 : 1;
    } else if (is_chinese != 0) {
      char32_t character = last < 0x80 ? charset.decode((first << 8 | last) | kHighBits) : kUnmapped;
      if (character == kUnmapped) return 1;
      d.out.append(character);
    } else if (last == first) {
      d.out.append(static_cast<char32_t>(first));
    } else if (last != '\n') {
      return 1;
    }
    d.position += length;
  }
  return kConverted;
}

void unshift_hz(BytesBuilder& out, ShiftState& state) {
  if (std::exchange(state.sets[0], 0) != 0) out.append("~}");
}

Result<Size> encode_hz(Encoder& e, const Encoding&, ShiftState& state, bool) {
  Charset& charset = *TRY(Charset::open(e.t, Gb2312));
  for (; e.position < e.text.size; ++e.position) {
    Code code = charset.encode(e.text[e.position]);
    if (code == kUnmapped) return 1;
    if (code < 0x80) unshift_hz(e.out, state);
    if (code == '~') e.out.append('~');
    if (code >= 0x80 && std::exchange(state.sets[0], 1) == 0) e.out.append("~{");
    append_code(e.out, code & ~kHighBits);
  }
  return kConverted;
}

// --- ISO 2022 ---

// A set is named by the last byte of its escape sequence, with kWide added if its codes have two bytes.
constexpr uint8_t kWide = 0x80;
constexpr uint8_t kAscii = 'B', kRoman = 'J', kKatakana = 'I', kLatin1 = 'A', kGreek = 'F';
constexpr uint8_t kOldJis = '@' | kWide, kChinese = 'A' | kWide, kJis = 'B' | kWide, kKorean = 'C' | kWide,
                  kJisExtra = 'D' | kWide, kJis2000 = 'O' | kWide, kJisSecondPlane = 'P' | kWide,
                  kJis2004 = 'Q' | kWide;
constexpr uint8_t kEscape = 0x1B, kShiftOut = 0x0E, kShiftIn = 0x0F;
constexpr uint8_t kShifted = 1, kInForeignEscape = 2;  // The state's flags.
constexpr char32_t kFirstKatakana = 0xFF61, kLastKatakana = 0xFF9F;

bool offers(const Encoding& encoding, uint8_t set) {
  return encoding.sets.find(static_cast<char>(set)) != std::string_view::npos;
}
bool ends_escape(uint8_t byte) { return byte >= '@' && byte <= 'Z'; }

// The EUC form of a wide set.
Result<Charset*> charset_of(Thread& t, const Encoding& encoding, uint8_t set) {
  if (set == kChinese || set == kKorean) return Charset::open(t, set == kChinese ? Gb2312 : EucKr);
  return Charset::open(t, set >= kJis2000 ? encoding.charset : EucJp);
}

Code euc_prefix(uint8_t set) { return set == kJisExtra || set == kJisSecondPlane ? 0x8F0000 | kHighBits : kHighBits; }

// The second plane leaves free the rows that JIS X 0212 uses.
bool is_in_set(uint8_t set, Code code) {
  uint32_t row = (code >> 8) - 0x20;
  if (row - 1 >= 94) return false;
  return set != kJisSecondPlane || row == 1 || (row >= 3 && row <= 5) || row == 8 || (row >= 12 && row <= 15) ||
         row >= 78;
}

Result<char32_t> decode_in_set(Decoder& d, const Encoding& encoding, uint8_t set) {
  uint8_t first = d.peek();
  if (set == kAscii) return first;
  if (set == kRoman) return first == '\\' ? U'¥' : first == '~' ? U'‾' : first;
  if (set == kKatakana) return first > 0x20 && first < 0x60 ? kFirstKatakana + first - 0x21 : kUnmapped;
  if ((set & kWide) == 0 || d.peek(1) >= 0x80) return kUnmapped;
  Code code = first << 8 | d.peek(1);
  if (!is_in_set(set, code)) return kUnmapped;
  return TRY(charset_of(d.t, encoding, set))->decode(code | euc_prefix(set));
}

Size read_designation(Decoder& d, const Encoding& encoding, ShiftState& state) {
  constexpr Size kLongestEscape = 16;
  constexpr std::string_view kRevision = "\x1B&@";  // May announce the 1990 edition of JIS X 0208.
  bool knows_revision = offers(encoding, kJis);
  Size start = knows_revision && d.input.substr(d.position).starts_with(kRevision) ? std::ssize(kRevision) : 0;
  Size end = start + 1;
  for (;; ++end) {
    if (end == kLongestEscape) return 1;
    if (end >= d.remaining()) return kNeedsMore;
    if (ends_escape(d.peek(end))) break;
  }
  std::string_view middle = d.input.substr(d.position + start + 1, end - start - 1);
  uint8_t set = d.peek(end) | (middle.starts_with('$') ? kWide : 0);
  int place = -1;
  if (middle == "(" || middle == "$" || middle == "$(") place = 0;
  if (middle == ")" || middle == "$)") place = 1;
  if (middle == "." && offers(encoding, kLatin1)) place = 2;
  if (place < 0 || d.peek(start) != kEscape || (start > 0 && set != kJis) || (set != kAscii && !offers(encoding, set)))
    return end + 1;
  state.sets[place] = set;
  d.position += end + 1;
  return kConverted;
}

// ESC N takes one character from the upper half of an eight-bit set.
Result<Size> read_single_shift(Decoder& d, uint8_t set) {
  if (d.remaining() < 3) return kNeedsMore;
  char32_t character = d.peek(2);
  if (character >= 0x80) return 3;
  if (set != kAscii) character |= 0x80;
  if (set == kGreek) character = TRY(Charset::open(d.t, Greek))->decode(character);
  if (character == kUnmapped || (set != kAscii && set != kLatin1 && set != kGreek)) return 3;
  d.out.append(character);
  d.position += 3;
  return kConverted;
}

Result<Size> decode_one(Decoder& d, const Encoding& encoding, ShiftState& state) {
  uint8_t byte = d.peek();
  char32_t character = byte;
  Size length = 1;
  if ((state.flags & kInForeignEscape) != 0) {
    if (ends_escape(byte)) state.flags &= ~kInForeignEscape;
  } else if (byte == kEscape) {
    if (d.remaining() < 2) return kNeedsMore;
    if (std::string_view("()$.&").find(static_cast<char>(d.peek(1))) != std::string_view::npos)
      return read_designation(d, encoding, state);
    if (d.peek(1) == 'N' && offers(encoding, kLatin1)) return read_single_shift(d, state.sets[2]);
    state.flags |= kInForeignEscape;
  } else if ((byte == kShiftIn || byte == kShiftOut) && encoding.charset == EucKr) {
    state.flags = byte == kShiftOut ? kShifted : 0;
    ++d.position;
    return kConverted;
  } else if (byte == '\n') {
    state.flags = 0;
  } else if (byte >= 0x80) {
    return 1;
  } else if (byte >= ' ') {
    uint8_t set = state.sets[state.flags & kShifted];
    if ((set & kWide) != 0) length = 2;
    if (length > d.remaining()) return kNeedsMore;
    character = TRY(decode_in_set(d, encoding, set));
    if (character == kUnmapped) return length;
  }
  append_characters(d.out, character);
  d.position += length;
  return kConverted;
}

Result<Size> decode_iso2022(Decoder& d, const Encoding& encoding, ShiftState& state) {
  while (d.remaining() > 0) {
    if (Size problem = TRY(decode_one(d, encoding, state)); problem != kConverted) return problem;
  }
  return kConverted;
}

Result<Code> encode_in_set(Thread& t, const Encoding& encoding, uint8_t set, char32_t character) {
  if (set == kRoman) return character == U'¥' ? Code{'\\'} : character == U'‾' ? Code{'~'} : kUnmapped;
  if (set == kKatakana && character >= kFirstKatakana && character <= kLastKatakana)
    return character - kFirstKatakana + 0x21;
  if ((set & kWide) == 0 || set == kOldJis) return kUnmapped;
  Code code = TRY(charset_of(t, encoding, set))->encode(character) ^ euc_prefix(set);
  return (code & ~0x7F7F) == 0 && is_in_set(set, code) ? code : kUnmapped;
}

void shift_in(BytesBuilder& out, ShiftState& state) {
  if (std::exchange(state.flags, 0) != 0) out.append(kShiftIn);
}

void select_set(BytesBuilder& out, ShiftState& state, uint8_t set, bool is_shifted) {
  if (std::exchange(state.sets[is_shifted ? 1 : 0], set) != set) {
    out.append(kEscape);
    if ((set & kWide) != 0) out.append('$');
    if (set != kJis) out.append(is_shifted ? ')' : '(');
    out.append(set & ~kWide);
  }
  if (!is_shifted) return shift_in(out, state);
  if (std::exchange(state.flags, kShifted) == 0) out.append(kShiftOut);
}

void unshift_iso2022(BytesBuilder& out, ShiftState& state) { select_set(out, state, kAscii, false); }

Result<Size> encode_iso2022(Encoder& e, const Encoding& encoding, ShiftState& state, bool final) {
  Charset& own = *TRY(Charset::open(e.t, encoding.charset));
  for (; e.position < e.text.size; ++e.position) {
    char32_t character = e.text[e.position];
    uint8_t set = kAscii;
    Code code = character < 0x80 ? character : kUnmapped;
    if (code == kUnmapped && own.may_start_pair(character)) {
      if (!final && e.position + 1 == e.text.size) return kNeedsMore;
      if (Code joint = code_of_pair(e, own); joint != kUnmapped) {
        code = joint ^ kHighBits;
        set = encoding.charset == EucJis2004 ? kJis2004 : kJis2000;
        ++e.position;
      }
    }
    for (size_t i = 0; code == kUnmapped; ++i) {
      if (i == encoding.sets.size()) return 1;
      set = encoding.sets[i];
      code = TRY(encode_in_set(e.t, encoding, set, character));
    }
    select_set(e.out, state, set, set == kKorean && encoding.charset == EucKr);
    append_code(e.out, code);
  }
  return kConverted;
}

}  // namespace

constinit const Scheme kHz = {decode_hz, encode_hz, unshift_hz};
constinit const Scheme kIso2022 = {
    decode_iso2022, encode_iso2022, unshift_iso2022, {{kAscii, kAscii}}, {{kAscii, kAscii, kAscii}}};

}  // namespace imugi::cjk
