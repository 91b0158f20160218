#include "modules/decimal/text.h"

#include <charconv>

#include "base/unicode.h"
#include "object/dict.h"
#include "types/format/number_layout.h"

namespace imugi::decimal {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The first character if it is one of these, else zero.
char take_any(std::string_view& text, std::string_view choices) {
  for (char choice : choices) {
    if (text.starts_with(choice)) {
      text.remove_prefix(1);
      return choice;
    }
  }
  return 0;
}

std::string_view take_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

// At most kWildExponent; -1 if there are no digits.
int64_t take_count(std::string_view& text) {
  std::string_view digits = take_digits(text);
  if (digits.empty()) return -1;
  int64_t value = kWildExponent;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return std::min(value, kWildExponent);
}

Number parse_special(Calculation& calculation, std::string_view text, bool negative) {
  if (text == "inf" || text == "infinity") return Number::special(Form::Infinite, negative);
  Form form = take(text, "s") ? Form::SignalingNan : Form::QuietNan;
  if (!take(text, "nan")) return calculation.invalid(kConversionSyntax);
  Number result = calculation.number(negative, calculation.read_digits(take_digits(text)), 0);
  result.form = form;
  return text.empty() ? std::move(result) : calculation.invalid(kConversionSyntax);
}

Number parse_lower_case(Calculation& calculation, std::string_view text) {
  bool negative = take_any(text, "+-") == '-';
  std::string_view whole = take_digits(text), fraction = take(text, ".") ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) {
    return parse_special(calculation, {whole.data(), text.data() + text.size()}, negative);
  }
  int64_t exponent = 0;
  if (take(text, "e")) {
    bool is_small = take_any(text, "+-") == '-';
    exponent = take_count(text);
    if (exponent < 0) return calculation.invalid(kConversionSyntax);
    if (is_small) exponent = -exponent;
  }
  if (!text.empty()) return calculation.invalid(kConversionSyntax);
  int64_t places = std::ssize(fraction);
  Natural high = calculation.scaled(calculation.read_digits(whole), places);
  return calculation.number(negative, calculation.sum(high, calculation.read_digits(fraction)), exponent - places);
}

bool needs_exponent(const Number& number) { return number.exponent > 0 || number.adjusted() < -6; }

// A number's characters, in the parts that format() lays out.
class Spelling : public NumberParts {
 public:
  // `point` is the number of digits before the decimal point, and may lie outside them.
  Result<void> write(Thread& t, const Number& number, int64_t point, bool capital, bool always_exponent = false) {
    negative = number.negative;
    if (!number.is_finite()) {
      prefix = number.is_infinite() ? "Infinity" : number.is_signaling() ? "sNaN" : "NaN";
      if (!number.coefficient.is_zero()) rest = TRY(buffer_.digits_of(t, number));
      return {};
    }
    std::string_view digits =
        TRY(buffer_.digits_of(t, number, std::max<int64_t>(1 - point, 0), std::max<int64_t>(point - number.digits, 0)));
    whole = digits.substr(0, std::max<int64_t>(point, 1));
    rest = digits.substr(whole.size());
    has_point = !rest.empty();
    if (int64_t exponent = number.adjusted() + 1 - point; exponent != 0 || always_exponent) {
      add_to_suffix(capital ? 'E' : 'e');
      if (exponent >= 0) add_to_suffix('+');
      suffix = {suffix_, std::to_chars(suffix_ + suffix.size(), std::end(suffix_), exponent).ptr};
    }
    return {};
  }
  void add_to_suffix(char character) {
    suffix_[suffix.size()] = character;
    suffix = {suffix_, suffix.size() + 1};
  }

 private:
  DigitBuffer buffer_;
  char suffix_[24];
};

struct Format : FormatSpec {
  bool zero_padded = false;
};

Result<Format> parse_format(Thread& t, Str& specification) {
  Format format;
  std::string_view text = TRY(specification.utf8(t));
  if (specification.size > 1 && std::u32string_view(U"<>=^").find(specification[1]) != std::u32string_view::npos) {
    format.fill = specification[0];
    text.remove_prefix(text.find(static_cast<char>(specification[1]), 1));
  }
  char align = take_any(text, "<>=^");
  if (align != 0) format.align = align;
  format.sign = take_any(text, "+- ");
  format.no_negative_zero = take(text, "z");
  format.zero_padded = take(text, "0");
  bool has_second_zero = text.starts_with('0');
  format.width = take_count(text);
  format.grouping = take_any(text, ",");
  bool has_point = take(text, ".");
  if (has_point) format.precision = take_count(text);
  format.type = take_any(text, format.grouping != 0 ? "eEfFgG%" : "eEfFgG%nN");
  if (!text.empty() || has_second_zero || (has_point && format.precision < 0) || (format.zero_padded && align != 0) ||
      std::max(format.width, format.precision) > kMaxPrecision) {
    return t.raise(exc::ValueError, "invalid format string");
  }
  return format;
}

// Rounds as the format asks, and gives the place of the decimal point.
int64_t round_for_format(Calculation& calculation, Number& number, const Format& format) {
  if (format.type == '%') number.exponent += 2;
  if (format.type == '%' || format.type == 'f' || format.type == 'F') {
    if (format.precision >= 0) calculation.rescale(number, -format.precision);
    if (number.is_zero()) number.exponent = std::min<int64_t>(number.exponent, 0);
    return number.adjusted() + 1;
  }
  bool scientific = format.type == 'e' || format.type == 'E';
  int64_t wanted = scientific ? format.precision + 1 : std::max<int64_t>(format.precision, 1);
  if (format.precision >= 0 && (scientific || number.digits > wanted)) {
    if (number.is_zero()) return 2 - wanted;
    calculation.rescale(number, number.adjusted() + 1 - wanted);
    if (number.digits > wanted) calculation.rescale(number, number.exponent + 1);
  }
  return scientific || needs_exponent(number) ? 1 : number.adjusted() + 1;
}

// Takes the punctuation from a dict like localeconv()'s. `held` keeps its strings alive.
Result<void> override_punctuation(Thread& t, Punctuation& punctuation, Dict& conventions, Ref<> (&held)[3]) {
  constexpr Literal kKeys[] = {"decimal_point", "thousands_sep", "grouping"};
  std::string_view* parts[] = {&punctuation.point, &punctuation.separator, &punctuation.groups};
  for (int i = 0; i < 3; ++i) {
    held[i] = retain(conventions.find(t, kKeys[i]));
    if (!held[i]) continue;
    if (!is<Str>(*held[i])) return t.raise(exc::TypeError, "bad argument type for built-in operation");
    std::string_view text = TRY(held[i]->as<Str>().utf8(t));
    *parts[i] = text.substr(0, text.find('\0'));
  }
  constexpr size_t kLongestCharacter = 4;
  if (punctuation.point.empty() ||
      std::max(punctuation.point.size(), punctuation.separator.size()) > kLongestCharacter ||
      utf8::length(punctuation.groups) != punctuation.groups.size()) {
    return t.raise(exc::ValueError, "invalid override dict");
  }
  return {};
}

}  // namespace

Result<char*> DigitBuffer::take(Thread& t, size_t size) {
  if (size <= sizeof(small_)) return +small_;
  large_ = TRY(t.allocate_buffer(size));
  return static_cast<char*>(large_);
}

Result<std::string_view> DigitBuffer::digits_of(Thread& t, const Number& number, int64_t before, int64_t after) {
  Naturals naturals(t);
  int64_t count = before + number.digits + after;
  if (!naturals.can_hold(static_cast<double>(count))) return Failure{};
  char* out = TRY(take(t, count));
  std::fill_n(out, before, '0');
  naturals.write_digits(number.coefficient, out + before, number.digits);
  std::fill_n(out + count - after, after, '0');
  TRY(naturals.check());
  return std::string_view(out, count);
}

Result<Number> parse_number(Calculation& calculation, Str& text, bool lenient) {
  Size start = 0, end = text.size;
  while (lenient && start < end && unicode::is_space(text[end - 1])) --end;
  while (lenient && start < end && unicode::is_space(text[start])) ++start;
  DigitBuffer buffer;
  char* first = TRY(buffer.take(calculation.t, end - start));
  char* last = first;
  for (Size i = start; i < end; ++i) {
    char32_t c = text[i];
    if (c >= 0x80) c = unicode::is_decimal(c) ? '0' + unicode::decimal_value(c) : '?';
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    if (c != '_' || !lenient) *last++ = static_cast<char>(c);
  }
  return parse_lower_case(calculation, {first, last});
}

Result<Ref<Str>> number_text(Thread& t, const Number& number, bool capitals, bool engineering) {
  int64_t left = number.adjusted() + 1, point = needs_exponent(number) ? 1 : left;
  if (engineering && needs_exponent(number)) {
    int64_t least = number.is_zero() ? -1 : 1;
    point = ((left - least) % 3 + 3) % 3 + least;
  }
  Spelling parts;
  TRY(parts.write(t, number, point, capitals));
  StrBuilder out(t);
  if (parts.negative) out.append('-');
  out.append_ascii(number.is_finite() ? parts.whole : parts.prefix);
  if (parts.has_point) out.append('.');
  if (!parts.rest.empty()) out.append_ascii(parts.rest);
  if (!parts.suffix.empty()) out.append_ascii(parts.suffix);
  return out.finish();
}

Result<Ref<Str>> format_number(Thread& t, const Number& number, Str& specification, const Settings& settings,
                               Dict* conventions) {
  Format format = TRY(parse_format(t, specification));
  if (format.type == 0) format.type = settings.capitals ? 'G' : 'g';
  bool capital = format.type < 'a';
  if (format.type == 'N') format.type = 'n';
  Punctuation punctuation(format);
  Ref<> held[3];
  if (conventions != nullptr) TRY(override_punctuation(t, punctuation, *conventions, held));

  Calculation calculation(t, settings);
  Number rounded = number;
  int64_t point = number.is_finite() ? round_for_format(calculation, rounded, format) : 0;
  if (!calculation.can_hold(static_cast<double>(format.width))) return Failure{};
  if (format.no_negative_zero && rounded.is_zero()) rounded.negative = false;
  Spelling parts;
  TRY(parts.write(t, rounded, point, capital, format.type == 'e' || format.type == 'E'));
  if (format.type == '%') parts.add_to_suffix('%');

  StrBuilder out(t);
  if (format.align == '=') {
    // Unlike a float's, this padding is never grouped, and comes before a word such as Infinity.
    char sign = parts.negative ? '-' : format.sign == '-' ? '\0' : format.sign;
    if (sign != 0) out.append(sign), --format.width;
    format.align = '>', format.sign = 0, parts.negative = false;
  } else if (format.zero_padded && number.is_finite()) {
    format.align = '=', format.fill = '0';
  }
  append_number(out, format, parts, punctuation);
  return out.finish();
}

}  // namespace imugi::decimal
