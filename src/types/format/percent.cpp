// The `%` operator. Bytes are formatted as Latin-1 text, so that one reader serves them and strings.

#include <climits>

#include "base/ascii.h"
#include "base/float_text.h"
#include "base/search.h"
#include "base/unicode.h"
#include "object/characters.h"
#include "types/bytes/bytes.h"
#include "types/codecs/coders.h"
#include "types/format/format.h"
#include "types/int/text.h"

namespace imugi {
namespace {

Result<Ref<Bytes>> latin1_bytes(Thread& t, Str& text) {
  return Bytes::make(t, {text.data<char>(), static_cast<size_t>(text.size)});
}

class PercentFormatter {
 public:
  PercentFormatter(Thread& t, Str& format, Object& values, bool for_bytes)
      : t(t), format_(format), out_(t), single_(&values), for_bytes_(for_bytes) {
    values_ = is<Tuple>(values) ? values.as<Tuple>().span() : std::span<Object* const>(&single_, 1);
    bool is_text = is<Str>(values) || (for_bytes && is_bytes_or_bytearray(values));
    if (!is<Tuple>(values) && is_mapping(values) && !is_text) mapping_ = &values;
  }

  Result<Ref<Str>> run() {
    while (true) {
      size_t plain = with_span(format_, [&]<class Char>(Characters<Char> text) {
        return search::find_char<Char>(text.subspan(position_), '%');
      });
      Size end = plain == search::kNotFound ? format_.size : position_ + static_cast<Size>(plain);
      if (end > position_) out_.append(format_, position_, end);
      if (end == format_.size) break;
      position_ = end + 1;
      if (take('%')) {
        out_.append('%');
      } else {
        TRY(convert(TRY(read_directive())));
      }
    }
    if (!values_.empty() && mapping_ == nullptr) {
      return t.raise(exc::TypeError, "not all arguments converted during {} formatting",
                     for_bytes_ ? "bytes" : "string");
    }
    return out_.finish();
  }

 private:
  struct Directive : FormatSpec {
    bool zero_padded = false;
  };

  // The string's terminator ends every scan.
  bool take(char wanted) { return format_[position_] == static_cast<char32_t>(wanted) && ++position_ != 0; }

  Result<Object*> next_value() {
    if (values_.empty()) return t.raise(exc::TypeError, "not enough arguments for format string");
    return std::exchange(values_, values_.subspan(1)).front();
  }

  Result<void> read_key() {
    if (mapping_ == nullptr) return t.raise(exc::TypeError, "format requires a mapping");
    Size start = position_;
    for (Size depth = 1; depth > 0; ++position_) {
      if (position_ == format_.size) return t.raise(exc::ValueError, "incomplete format key");
      depth += (format_[position_] == '(') - (format_[position_] == ')');
    }
    Ref<> key = TRY(Str::substring(t, format_, start, position_ - 1));
    if (for_bytes_) key = TRY(latin1_bytes(t, key->as<Str>()));
    keyed_ = TRY(get_item(t, *mapping_, *key));
    single_ = keyed_.get();
    values_ = {&single_, 1};
    return {};
  }

  Result<Size> read_count(Size largest, const char* name) {
    if (take('*')) {
      Object& value = *TRY(next_value());
      if (!is<Int>(value)) return t.raise(exc::TypeError, "* wants int");
      if (largest == INT_MAX) return TRY(to_int32(t, value));
      if (auto count = value.as<Int>().to_int64()) return std::max(*count, -kMaxSize);
      return t.raise(exc::OverflowError, "Python int too large to convert to C ssize_t");
    }
    Size count = 0;
    for (; ascii::is_digit(format_[position_]); ++position_) {
      int digit = ascii::digit_value(format_[position_]);
      if (count > (largest - digit) / 10) return t.raise(exc::ValueError, "{} too big", name);
      count = 10 * count + digit;
    }
    return count;
  }

  Result<Directive> read_directive() {
    Directive directive;
    if (!ascii::is_alpha(format_[position_])) {
      if (take('(')) TRY(read_key());
      for (;; ++position_) {
        char32_t flag = format_[position_];
        if (flag == '-') {
          directive.align = '<';
        } else if (flag == '+' || flag == ' ') {
          if (directive.sign != '+') directive.sign = static_cast<char>(flag);
        } else if (flag == '#' || flag == '0') {
          (flag == '#' ? directive.alternate : directive.zero_padded) = true;
        } else {
          break;
        }
      }
      directive.width = TRY(read_count(kMaxSize, "width"));
      if (directive.width < 0) directive.align = '<', directive.width = -directive.width;
      if (take('.'))
        directive.precision = std::max<Size>(TRY(read_count(INT_MAX, for_bytes_ ? "prec" : "precision")), 0);
    }
    (void)(take('h') || take('l') || take('L'));
    if (position_ == format_.size) return t.raise(exc::ValueError, "incomplete format");
    directive.type = format_[position_++];
    return directive;
  }

  Result<void> convert(const Directive& directive) {
    Object& value = *TRY(next_value());
    switch (directive.type) {
      case 'b':
        if (!for_bytes_) break;
        [[fallthrough]];
      case 's':
        if (!for_bytes_ && is_exact<Str>(value)) return append_text(directive, value.as<Str>());
        return append_text(directive, *TRY(for_bytes_ ? bytes_as_text(value) : str(t, value)));
      case 'r': return append_text(directive, *TRY(for_bytes_ ? ascii_repr(t, value) : repr(t, value)));
      case 'a': return append_text(directive, *TRY(ascii_repr(t, value)));
      case 'd':
      case 'i':
      case 'u': return append_integer(directive, value, 10, "");
      case 'o': return append_integer(directive, value, 8, "0o");
      case 'x': return append_integer(directive, value, 16, "0x");
      case 'X': return append_integer(directive, value, 16, "0X");
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G': return append_float(directive, value);
      case 'c': {
        char32_t c = TRY(for_bytes_ ? byte_in(value) : character_in(value));
        append_aligned(out_, directive, 1, [&] { out_.append(c); });
        return {};
      }
      default: break;
    }
    char32_t shown = for_bytes_ || (directive.type >= 31 && directive.type <= 126) ? directive.type : '?';
    return t.raise(exc::ValueError, "unsupported format character '{}' (0x{:x}) at index {}", shown, directive.type,
                   position_ - 1);
  }

  Result<void> append_text(const Directive& directive, Str& text) {
    Size length = directive.precision >= 0 ? std::min(directive.precision, text.size) : text.size;
    append_aligned(out_, directive, length, [&] { out_.append(text, 0, length); });
    return {};
  }

  void append_signed(const Directive& directive, bool negative, std::string_view prefix, Size zeros,
                     std::string_view digits) {
    char sign = negative ? '-' : directive.sign;
    Size length = (sign != 0) + std::ssize(prefix) + std::ssize(digits);
    if (directive.zero_padded && directive.align != '<') zeros = std::max(zeros, directive.width - length);
    append_aligned(out_, directive, length + zeros, [&] {
      if (sign != 0) out_.append(sign);
      if (!prefix.empty()) out_.append_ascii(prefix);
      if (zeros > 0) out_.append_repeated('0', zeros);
      out_.append_ascii(digits);
    });
  }

  Result<Ref<Int>> integer_in(Object& value, char32_t type, int base) {
    if (is<Int>(value)) return retain(value.as<Int>());
    if (is_number(value)) {
      auto integer = base == 10 ? int_from_object(t, value) : to_index(t, value);
      if (!integer.failed() || !t.catch_error(exc::TypeError)) return integer;
    }
    return t.raise(exc::TypeError, "%{} format: {} is required, not {}", for_bytes_ && type == 'i' ? U'd' : type,
                   base == 10 ? "a real number" : "an integer", *value.type);
  }

  Result<void> append_integer(const Directive& directive, Object& value, int base, std::string_view prefix) {
    Ref<Int> integer = TRY(integer_in(value, directive.type, base));
    if (directive.precision > INT_MAX - 3) return t.raise(exc::OverflowError, "precision too large");
    IntDigits buffer;
    std::string_view digits = TRY(buffer.write(t, *integer, base, directive.type == 'X'));
    append_signed(directive, integer->is_negative(), directive.alternate ? prefix : "",
                  std::max<Size>(directive.precision - std::ssize(digits), 0), digits);
    return {};
  }

  Result<void> append_float(const Directive& directive, Object& value) {
    auto number = to_double(t, value);
    if (number.failed()) {
      if (!for_bytes_ || !t.catch_error(exc::Exception)) return Failure{};
      return t.raise(exc::TypeError, "float argument required, not {}", *value.type);
    }
    int precision = directive.precision < 0 ? 6 : static_cast<int>(directive.precision);
    FloatDigits buffer;
    std::string_view text =
        TRY(buffer.write(t, number.take(), {static_cast<char>(directive.type), precision, directive.alternate}));
    append_signed(directive, text[0] == '-', "", 0, text.substr(text[0] == '-'));
    return {};
  }

  Result<char32_t> character_in(Object& value) {
    if (is<Str>(value) && value.as<Str>().size == 1) return value.as<Str>()[0];
    if (!has_index(value)) return t.raise(exc::TypeError, "%c requires int or char");
    Size code = TRY(to_clamped_size(t, value));
    if (code < 0 || code > unicode::kMaxCodePoint) return t.raise(exc::OverflowError, "%c arg not in range(0x110000)");
    return static_cast<char32_t>(code);
  }

  Result<char32_t> byte_in(Object& value) {
    if (is_bytes_or_bytearray(value) && bytes_in(value).size() == 1) return static_cast<uint8_t>(bytes_in(value)[0]);
    if (!has_index(value)) return t.raise(exc::TypeError, "%c requires an integer in range(256) or a single byte");
    Size code = TRY(to_clamped_size(t, value));
    if (code < 0 || code > 255) return t.raise(exc::OverflowError, "%c arg not in range(256)");
    return static_cast<char32_t>(code);
  }

  Result<Ref<Str>> bytes_as_text(Object& value) {
    if (is_bytes_or_bytearray(value)) return decode_latin1(t, bytes_in(value));
    if (!has_buffer(value) && value.type->lookup(t, "__bytes__") == nullptr) {
      return t.raise(exc::TypeError,
                     "%b requires a bytes-like object, or an object that implements __bytes__, not '{}'", *value.type);
    }
    return decode_latin1(t, TRY(bytes_of_object(t, value))->view());
  }

  Thread& t;
  Str& format_;
  StrBuilder out_;
  Size position_ = 0;
  std::span<Object* const> values_;  // Those not yet used.
  Object* single_;
  Object* mapping_ = nullptr;
  Ref<> keyed_;
  bool for_bytes_;
};

}  // namespace

Result<Ref<Str>> percent_format_str(Thread& t, Str& format, Object& values) {
  if (format.equals("%s") && is_exact<Str>(values)) return retain(values.as<Str>());
  return PercentFormatter(t, format, values, false).run();
}

Result<Ref<Bytes>> percent_format_bytes(Thread& t, std::string_view format, Object& values) {
  Ref<Str> text = TRY(decode_latin1(t, format));
  return latin1_bytes(t, *TRY(PercentFormatter(t, *text, values, true).run()));
}

}  // namespace imugi
