// UTF-7 (RFC 2152): safe ASCII stands for itself, and "+" shifts into UTF-16 written in Base64.

#include "base/ascii.h"
#include "base/unicode.h"
#include "types/codecs/coders.h"

namespace imugi {
namespace {

constexpr std::string_view kShiftedDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool is_shifted_digit(char32_t c) { return ascii::is_alnum(c) || c == '+' || c == '/'; }
bool stands_for_itself(char32_t c) {
  return c == '\t' || c == '\n' || c == '\r' || (c >= ' ' && c < '~' && c != '+' && c != '\\');
}

// Writes characters from `position` on, until one stands for itself.
void encode_shifted(BytesBuilder& out, Str& text, Size& position) {
  uint32_t pending = 0;
  int bits = 0;
  auto write = [&](char32_t unit) {
    pending = pending << 16 | unit;
    for (bits += 16; bits >= 6;) out.append(kShiftedDigits[pending >> (bits -= 6) & 63]);
  };
  for (; position < text.size && !stands_for_itself(text[position]); ++position) {
    char32_t c = text[position];
    if (c > 0xFFFF) write(unicode::high_surrogate(c));
    write(c > 0xFFFF ? unicode::low_surrogate(c) : c);
  }
  if (bits > 0) out.append(kShiftedDigits[pending << (6 - bits) & 63]);
}

// Reads from a "+" to the `size` bytes that end its Base64.
Result<void> decode_shifted(Decoder& decoder, Size size) {
  uint32_t pending = 0;
  int bits = 0;
  char32_t high = 0;
  for (Size i = 1; i < size; ++i) {
    pending = pending << 6 | kShiftedDigits.find(static_cast<char>(decoder.peek(i)));
    if ((bits += 6) < 16) continue;
    char32_t unit = pending >> (bits -= 16);
    pending &= (1U << bits) - 1;
    if (high != 0 && unicode::is_low_surrogate(unit)) unit = unicode::join_surrogates(std::exchange(high, 0), unit);
    if (high != 0) decoder.out.append(std::exchange(high, 0));
    unicode::is_high_surrogate(unit) ? void(high = unit) : decoder.out.append(unit);
  }
  if (size == decoder.remaining()) {
    if (high != 0 || bits >= 6 || pending != 0) return decoder.fail(size, "unterminated shift sequence");
  } else {
    if (bits >= 6) return decoder.fail(size + 1, "partial character in shift sequence");
    if (pending != 0) return decoder.fail(size + 1, "non-zero padding bits in shift sequence");
    if (size == 1 && decoder.peek(1) != '-') return decoder.fail(2, "ill-formed sequence");
    if (size == 1) decoder.out.append('+');
    if (high != 0 && decoder.peek(size) < 0x80) decoder.out.append(high);
    if (decoder.peek(size) == '-') ++size;
  }
  decoder.position += size;
  return {};
}

}  // namespace

Result<Ref<Bytes>> encode_utf7(Thread& t, Str& text) {
  BytesBuilder out(t);
  for (Size position = 0; position < text.size;) {
    if (stands_for_itself(text[position]) || text[position] == '+') {
      out.append(text[position]);
      if (text[position++] == '+') out.append('-');
      continue;
    }
    out.append('+');
    encode_shifted(out, text, position);
    if (position == text.size || is_shifted_digit(text[position]) || text[position] == '-') out.append('-');
  }
  return out.finish();
}

Result<Decoded> decode_utf7(Thread& t, std::string_view bytes, std::string_view errors, bool final) {
  Decoder decoder(t, "utf7", bytes, errors, final);
  while (decoder.remaining() > 0) {
    if (decoder.peek() >= 0x80) {
      TRY(decoder.fail(1, "unexpected special character"));
    } else if (decoder.peek() != '+') {
      decoder.out.append(decoder.input[decoder.position++]);
    } else {
      Size size = 1;
      while (size < decoder.remaining() && is_shifted_digit(decoder.peek(size))) ++size;
      if (size == decoder.remaining() && !final) break;
      TRY(decode_shifted(decoder, size));
    }
  }
  return decoder.finish();
}

}  // namespace imugi
