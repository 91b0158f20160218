#include "types/int/text.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/ascii.h"
#include "base/unicode.h"
#include "object/characters.h"
#include "object/interpreter.h"
#include "object/str_builder.h"
#include "types/int/in_pieces.h"

namespace imugi {
namespace {

bool exceeds_digit_limit(Thread& t, size_t count, int base) {
  size_t limit = t.interpreter.int_max_str_digits;
  return limit != 0 && count > limit && !std::has_single_bit(static_cast<unsigned>(base));
}

Failure raise_too_long_to_write(Thread& t) {
  return t.raise(exc::ValueError,
                 "Exceeds the limit ({} digits) for integer string conversion; "
                 "use sys.set_int_max_str_digits() to increase the limit",
                 t.interpreter.int_max_str_digits);
}

int prefixed_base(std::string_view text) {
  if (text.size() < 2 || text[0] != '0') return 0;
  char letter = ascii::to_lower(text[1]);
  return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
}

}  // namespace

Result<std::string_view> IntDigits::write(Thread& t, Int& value, int base, bool upper_case) {
  char* out = small_;
  size_t size = 0;
  if (value.is_word()) {
    size = std::to_chars(out, std::end(small_), static_cast<uint64_t>(std::abs(value.word_value())), base).ptr - out;
  } else {
    digits::View magnitude = digits_of(value);
    // Each stored digit is worth more than nine decimal ones, so a hopeless number is refused without work.
    if (exceeds_digit_limit(t, 9 * (magnitude.size() - 1), base)) return raise_too_long_to_write(t);
    size_t room = digits::text_size(magnitude, base);
    if (room > sizeof small_) out = static_cast<char*>(large_ = TRY(t.reallocate_buffer(large_, room)));
    if (t.is_stoppable && base == 10 && magnitude.size() > in_pieces::kTextSize) {
      TRY(in_pieces::write_decimal(t, value, out, room));
      for (size = room; *out == '0'; ++out) --size;
    } else {
      LimbScratch scratch;
      size = digits::to_text(out, magnitude, base, TRY(scratch.take(t, digits::to_text_scratch(magnitude))));
    }
    if (exceeds_digit_limit(t, size, base)) return raise_too_long_to_write(t);
  }
  if (upper_case) std::transform(out, out + size, out, ascii::to_upper<char>);
  return std::string_view(out, size);
}

Result<Ref<Str>> int_to_decimal(Thread& t, Int& value) {
  if (!value.is_word()) return int_to_text(t, value, 10);
  char text[24];
  char* end = std::to_chars(text, std::end(text), value.word_value()).ptr;
  // Even one digit is a fresh string in CPython, not the shared character.
  Ref<Str> result = TRY(Str::uninitialized(t, end - text, 0x7f));
  copy_bytes(result->storage, text, end - text);
  return result;
}

Result<Ref<Str>> int_to_text(Thread& t, Int& value, int base) {
  StrBuilder out(t);
  if (value.is_negative()) out.append('-');
  if (base != 10) out.append_ascii(base == 16 ? "0x" : base == 8 ? "0o" : "0b");
  IntDigits digits;
  out.append_ascii(TRY(digits.write(t, value, base)));
  return out.finish();
}

std::string_view without_ascii_space(std::string_view text) {
  while (!text.empty() && ascii::is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && ascii::is_space(text.back())) text.remove_suffix(1);
  return text;
}

Result<Ref<Str>> ascii_numerals(Thread& t, Str& text) {
  if (text.is_ascii) return retain(text);
  Ref<Str> result = TRY(Str::uninitialized(t, text.size, 0x7f));
  for (Size i = 0; i < text.size; ++i) {
    char32_t c = text[i];
    result->data()[i] = c < 0x7f                 ? c
                        : unicode::is_space(c)   ? ' '
                        : unicode::is_decimal(c) ? '0' + unicode::decimal_value(c)
                                                 : '?';
  }
  return result;
}

IntResult parse_int(Thread& t, std::string_view text, int base) {
  text = without_ascii_space(text);
  bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (int prefixed = prefixed_base(text); prefixed != 0 && (base == 0 || base == prefixed)) {
    base = prefixed;
    text.remove_prefix(text.size() > 2 && text[2] == '_' ? 3 : 2);
  } else if (base == 0) {
    if (text.starts_with('0') && text.find_first_not_of("0_") != text.npos) return nullptr;
    base = 10;
  }
  size_t count = 0;
  uint64_t word = 0;
  char previous = '_';
  for (char c : text) {
    if (c == '_' ? previous == '_' : ascii::digit_value(c) >= base) return nullptr;
    if (c != '_') word = word * base + ascii::digit_value(c), ++count;
    previous = c;
  }
  if (previous == '_') return nullptr;
  if (count <= (base <= 10 ? 18 : 12)) return Int::make(t, static_cast<int64_t>(negative ? -word : word));
  if (exceeds_digit_limit(t, count, base)) {
    return t.raise(exc::ValueError,
                   "Exceeds the limit ({} digits) for integer string conversion: value has {} digits; "
                   "use sys.set_int_max_str_digits() to increase the limit",
                   t.interpreter.int_max_str_digits, count);
  }
  if (t.is_stoppable && !std::has_single_bit(static_cast<unsigned>(base))) {
    Ref<Int> magnitude = TRY(in_pieces::parse(t, text, base));
    return negative ? int_negate(t, *magnitude) : std::move(magnitude);
  }
  LimbScratch scratch;
  digits::Limb* limbs = TRY(scratch.take(t, digits::from_text_scratch(text.size(), base)));
  return build_int(t, digits::parsed_size(count, base), negative,
                   [&](digits::Digit* out) { return digits::from_text(out, text, base, limbs); });
}

}  // namespace imugi
