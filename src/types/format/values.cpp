// What a format specification means for ints, floats, complex numbers and strings.

#include <algorithm>
#include <climits>
#include <cmath>

#include "base/ascii.h"
#include "base/float_text.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "object/characters.h"
#include "types/format/number_layout.h"
#include "types/int/text.h"

namespace imugi {
namespace {

// Writes `whole` with leading zeros to make `count` digits.
void append_grouped(StrBuilder& out, std::string_view whole, Size count, const Punctuation& punctuation) {
  if (punctuation.groups.empty()) {
    out.append_repeated('0', count - std::ssize(whole));
    return out.append_ascii(whole);
  }
  for (Size left = count, separators = punctuation.separator_count(count); left > 0 && !out.failed(); --separators) {
    for (Size after = punctuation.digits_in_groups(separators); left > after; --left) {
      out.append(left > std::ssize(whole) ? '0' : whole[whole.size() - left]);
    }
    if (left > 0) out.append(punctuation.separator);
  }
}

}  // namespace

void append_number(StrBuilder& out, const FormatSpec& spec, const NumberParts& number, const Punctuation& punctuation) {
  char sign = number.negative ? '-' : spec.sign == '-' ? '\0' : spec.sign;
  Size count = std::ssize(number.whole);
  Size length = 0;
  if (spec.width > 0) {
    length = (sign != 0) + std::ssize(number.prefix) + std::ssize(number.suffix) +
             static_cast<Size>(utf8::length(number.rest) + (number.has_point ? utf8::length(punctuation.point) : 0));
    if (spec.fill == '0' && spec.align == '=' && count > 0) {
      // Zeros that pad are grouped too: find the fewest digits that fill the width.
      for (Size most = std::min(spec.width, kMaxSize / 8); count < most;) {
        Size middle = count + (most - count) / 2;
        length + punctuation.grouped_length(middle) < spec.width ? count = middle + 1 : most = middle;
      }
    }
    length += punctuation.grouped_length(count);
  }
  auto append_head = [&] {
    if (sign != 0) out.append(sign);
    if (!number.prefix.empty()) out.append_ascii(number.prefix);
  };
  if (spec.align == '=') append_head();
  append_aligned(out, spec, length, [&] {
    if (spec.align != '=') append_head();
    append_grouped(out, number.whole, count, punctuation);
    if (number.has_point) out.append(punctuation.point);
    if (!number.rest.empty()) out.append(number.rest);
    if (!number.suffix.empty()) out.append_ascii(number.suffix);
  });
}

namespace {

void append_number(StrBuilder& out, const FormatSpec& spec, const NumberParts& number) {
  append_number(out, spec, number, Punctuation(spec));
}

Result<FormatSpec> read_spec(Thread& t, Object& value, std::string_view text, char32_t type, char align) {
  FormatSpec spec{.type = type, .align = align};
  std::string problem = parse_format_spec(text, value.type->name(), spec);
  if (!problem.empty()) return t.raise(exc::ValueError, "{}", problem);
  // Grouped zeros are written one by one, so an absurd width would take long to fail.
  if (constexpr Size kWide = 1 << 24; spec.width > kWide) free_buffer(TRY(t.allocate_buffer(spec.width)));
  return spec;
}

Failure raise_unknown_code(Thread& t, const FormatSpec& spec, Object& value) {
  return t.raise(exc::ValueError, "Unknown format code {} for object of type '{}'", quote_format_type(spec.type),
                 *value.type);
}

bool is_float_code(char32_t type) { return std::u32string_view(U"eEfFgG%").find(type) != std::u32string_view::npos; }

Result<void> append_real(Thread& t, StrBuilder& out, double value, const FormatSpec& spec, bool add_dot_zero) {
  if (spec.precision > INT_MAX) return t.raise(exc::ValueError, "precision too big");
  FloatStyle style{static_cast<char>(spec.type), static_cast<int>(spec.precision), spec.alternate, add_dot_zero,
                   spec.no_negative_zero};
  if (spec.type == 0) style.type = spec.precision < 0 ? 'r' : 'g';
  if (spec.type == 'n') style.type = 'g';
  if (spec.type == '%') style.type = 'f', value *= 100;
  if (spec.precision < 0) style.precision = 6;
  FloatDigits digits;
  std::string_view text = TRY(digits.write(t, value, style));
  NumberParts number{.negative = text[0] == '-', .suffix = spec.type == '%' ? "%" : ""};
  text.remove_prefix(number.negative);
  number.whole = {text.begin(), std::find_if_not(text.begin(), text.end(), ascii::is_digit)};
  number.has_point = text.substr(number.whole.size()).starts_with('.');
  number.rest = text.substr(number.whole.size() + number.has_point);
  append_number(out, spec, number);
  return {};
}

Result<void> append_code_point(Thread& t, StrBuilder& out, Int& value, const FormatSpec& spec) {
  if (spec.sign != 0) return t.raise(exc::ValueError, "Sign not allowed with integer format specifier 'c'");
  if (spec.alternate)
    return t.raise(exc::ValueError, "Alternate form (#) not allowed with integer format specifier 'c'");
  int64_t code = TRY(to_int64(t, value));
  if (code < 0 || code > unicode::kMaxCodePoint) return t.raise(exc::OverflowError, "%c arg not in range(0x110000)");
  append_aligned(out, spec, 1, [&] { out.append(static_cast<char32_t>(code)); });
  return {};
}

}  // namespace

Result<std::string_view> FloatDigits::write(Thread& t, double value, const FloatStyle& style) {
  char* out = small_;
  size_t room = float_text_size(style);
  if (room > sizeof small_) out = static_cast<char*>(large_ = TRY(t.reallocate_buffer(large_, room)));
  return std::string_view(out, write_float(out, value, style));
}

Result<void> append_formatted_int(Thread& t, StrBuilder& out, Object& value, std::string_view text) {
  FormatSpec spec = TRY(read_spec(t, value, text, 'd', '>'));
  NumberParts number{.negative = value.as<Int>().is_negative()};
  int base = 10;
  switch (spec.type) {
    case 'b': base = 2, number.prefix = "0b"; break;
    case 'o': base = 8, number.prefix = "0o"; break;
    case 'x': base = 16, number.prefix = "0x"; break;
    case 'X': base = 16, number.prefix = "0X"; break;
    case 'c':
    case 'd':
    case 'n': break;
    default:
      if (!is_float_code(spec.type)) return raise_unknown_code(t, spec, value);
      return append_real(t, out, TRY(to_double(t, value)), spec, false);
  }
  if (spec.precision >= 0) return t.raise(exc::ValueError, "Precision not allowed in integer format specifier");
  if (spec.no_negative_zero) {
    return t.raise(exc::ValueError, "Negative zero coercion (z) not allowed in integer format specifier");
  }
  if (spec.type == 'c') return append_code_point(t, out, value.as<Int>(), spec);
  if (!spec.alternate) number.prefix = {};
  IntDigits digits;
  number.whole = TRY(digits.write(t, value.as<Int>(), base, spec.type == 'X'));
  append_number(out, spec, number);
  return {};
}

Result<void> append_formatted_float(Thread& t, StrBuilder& out, Object& value, std::string_view text) {
  FormatSpec spec = TRY(read_spec(t, value, text, 0, '>'));
  if (spec.type != 0 && spec.type != 'n' && !is_float_code(spec.type)) return raise_unknown_code(t, spec, value);
  return append_real(t, out, value.as<Float>().value, spec, spec.type == 0);
}

Result<void> append_formatted_complex(Thread& t, StrBuilder& out, Object& value, std::string_view text) {
  FormatSpec spec = TRY(read_spec(t, value, text, 0, '>'));
  if (spec.type == '%' || (spec.type != 0 && spec.type != 'n' && !is_float_code(spec.type))) {
    return raise_unknown_code(t, spec, value);
  }
  if (spec.fill == '0') return t.raise(exc::ValueError, "Zero padding is not allowed in complex format specifier");
  if (spec.align == '=')
    return t.raise(exc::ValueError, "'=' alignment flag is not allowed in complex format specifier");
  Complex& number = value.as<Complex>();
  bool shows_real = spec.type != 0 || number.real != 0 || std::signbit(number.real);
  bool bracketed = shows_real && spec.type == 0;
  FormatSpec part = spec;
  part.width = -1;
  StrBuilder whole(t);
  if (bracketed) whole.append('(');
  if (shows_real) {
    TRY(append_real(t, whole, number.real, part, false));
    part.sign = '+';
  }
  TRY(append_real(t, whole, number.imag, part, false));
  whole.append_ascii(bracketed ? "j)" : "j");
  Ref<Str> result = TRY(whole.finish());
  append_aligned(out, spec, result->size, [&] { out.append(*result); });
  return {};
}

Result<void> append_formatted_str(Thread& t, StrBuilder& out, Object& value, std::string_view text) {
  FormatSpec spec = TRY(read_spec(t, value, text, 's', '<'));
  if (spec.type != 's') return raise_unknown_code(t, spec, value);
  const char* refused = spec.sign == ' '        ? "Space"
                        : spec.sign != 0        ? "Sign"
                        : spec.no_negative_zero ? "Negative zero coercion (z)"
                        : spec.alternate        ? "Alternate form (#)"
                        : spec.align == '='     ? "'=' alignment"
                                                : nullptr;
  if (refused != nullptr) return t.raise(exc::ValueError, "{} not allowed in string format specifier", refused);
  Str& string = value.as<Str>();
  Size length = spec.precision >= 0 ? std::min(spec.precision, string.size) : string.size;
  append_aligned(out, spec, length, [&] { out.append(string, 0, length); });
  return {};
}

Result<Ref<Str>> run_formatter(Thread& t, Formatter& formatter, Object& value, Str& spec) {
  if (spec.size == 0) return str(t, value);
  StrBuilder out(t);
  TRY(spec.is_ascii ? formatter(t, out, value, spec.ascii()) : formatter(t, out, value, lenient_utf8(spec)));
  return out.finish();
}

Result<void> append_formatted(Thread& t, StrBuilder& out, Object& value, Str& text, Size start, Size end) {
  Kind kind = value.type->exact_kind;
  if (start == end && kind == Kind::Str) {
    out.append(value.as<Str>());
  } else if (start == end && value.type == t.types.integer) {
    IntDigits digits;
    if (value.as<Int>().is_negative()) out.append('-');
    out.append_ascii(TRY(digits.write(t, value.as<Int>(), 10)));
  } else if (start != end && text.is_ascii && (kind == Kind::Str || kind == Kind::Int || kind == Kind::Float)) {
    Formatter* formatter = kind == Kind::Str   ? append_formatted_str
                           : kind == Kind::Int ? append_formatted_int
                                               : append_formatted_float;
    return formatter(t, out, value, text.ascii().substr(start, end - start));
  } else {
    out.append(*TRY(format_object(t, value, TRY(Str::substring(t, text, start, end)).get())));
  }
  return {};
}

}  // namespace imugi
