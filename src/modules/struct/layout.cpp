#include "modules/struct/layout.h"

#include <algorithm>
#include <cmath>

#include "base/ascii.h"
#include "object/protocols.h"
#include "types/bytes/bytes.h"

namespace imugi {
namespace {

using ItemForm = ItemType::Form;
constexpr uint16_t kHalfSign = 0x8000, kHalfInfinity = 0x7C00, kHalfNan = 0x7E00;

// Nothing if it is too large. A half's bits count units of its exponent's spacing, so one rounding does it all.
std::optional<uint16_t> to_half(double value) {
  uint16_t sign = std::signbit(value) ? kHalfSign : 0;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? kHalfNan : kHalfInfinity);
  int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
  double bits = (exponent + 14) * 1024.0 + std::nearbyint(std::ldexp(std::fabs(value), 10 - exponent));
  if (bits >= kHalfInfinity) return std::nullopt;
  return sign | static_cast<uint16_t>(bits);
}

double from_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 31 ? (fraction == 0 ? HUGE_VAL : NAN)
                                    : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits & kHalfSign ? -magnitude : magnitude;
}

Result<void> pack_string(Thread& t, char code, uint8_t* out, Size room, Object& value) {
  if (!is_bytes_or_bytearray(value)) return t.raise(struct_error(t), "argument for '{}' must be a bytes object", code);
  if (room == 0) return {};
  std::string_view bytes = bytes_in(value).substr(0, room - (code == 'p'));
  std::memmove(out + (code == 'p'), bytes.data(), bytes.size());
  if (code == 'p') *out = std::min<size_t>(bytes.size(), 255);
  return {};
}

}  // namespace

Result<RecordLayout> RecordLayout::compile(Thread& t, std::string_view format) {
  if (format.find('\0') != format.npos) return t.raise(struct_error(t), "embedded null character");
  RecordLayout layout;
  if (format.find_first_of("@=<>!") == 0) {
    layout.is_native_ = format[0] == '@';
    layout.is_big_endian_ = format[0] == '>' || format[0] == '!';
    format.remove_prefix(1);
  }
  auto too_long = [&] { return t.raise(struct_error(t), "total struct size too long"); };
  for (size_t i = 0; i < format.size(); ++i) {
    if (ascii::is_space(format[i])) continue;
    Size count = ascii::is_digit(format[i]) ? 0 : 1;
    for (; ascii::is_digit(format[i]); ++i) {
      if (__builtin_mul_overflow(count, 10, &count) || __builtin_add_overflow(count, format[i] - '0', &count))
        return too_long();
      if (i + 1 == format.size()) return t.raise(struct_error(t), "repeat count given without format specifier");
    }
    char code = format[i];
    ItemType type = ItemType::of(code);
    if (code == 's' || code == 'p' || code == 'x' || code == 'e') type.size = code == 'e' ? 2 : 1;
    if (!layout.is_native_ && (code == 'l' || code == 'L')) type.size = 4;
    if (type.size == 0 || (!layout.is_native_ && (code == 'n' || code == 'N' || code == 'P'))) {
      return t.raise(struct_error(t), "bad char in struct format");
    }
    Run run{code, type, 0, count};
    Size bytes = 0, padding = layout.is_native_ ? -layout.size_ & (type.size - 1) : 0;
    if (__builtin_add_overflow(layout.size_, padding, &run.offset) ||
        __builtin_mul_overflow(count, type.size, &bytes) || __builtin_add_overflow(run.offset, bytes, &layout.size_)) {
      return too_long();
    }
    if (code == 'x') continue;
    if (__builtin_add_overflow(layout.value_count_, run.is_string() ? 1 : count, &layout.value_count_))
      return too_long();
    TRY(layout.runs_.push(t, run));
  }
  return layout;
}

Result<void> RecordLayout::pack_integer(Thread& t, const Run& run, uint8_t* out, Object& value) const {
  if (!has_index(value)) return t.raise(struct_error(t), "required argument is not an integer");
  Ref<Int> number = is<Int>(value) ? retain(value.as<Int>()) : TRY(to_index(t, value));
  ItemType type = run.type;
  if (type.holds(*number) || (run.code == 'P' && number->to_int64())) {
    type.store_bits(out, number->low_bits());
    return {};
  }
  // CPython's wording depends on which C type it tried first.
  if (run.code == 'P' || (type.size == 8 && is_big_endian_))
    return t.raise(struct_error(t), "int too large to convert");
  bool is_signed = type.form == ItemForm::Signed, is_named = type.size == 1 || (type.size == 2 && !is_big_endian_);
  if (is_signed || is_named ? !number->to_int64() : !number->to_uint64())
    return t.raise(struct_error(t), "argument out of range");
  int64_t high = (int64_t{1} << (8 * type.size - is_signed)) - 1, low = is_signed ? -high - 1 : 0;
  if (!is_named) return t.raise(struct_error(t), "'{}' format requires {} <= number <= {}", run.code, low, high);
  return t.raise(struct_error(t), "{}{} format requires {} <= number <= {}", is_signed ? "" : "u",
                 type.size == 1 ? "byte" : "short", low, high);
}

Result<void> RecordLayout::pack_real(Thread& t, const Run& run, uint8_t* out, Object& value) const {
  Result<double> converted = to_double(t, value);
  if (converted.failed()) return t.raise(struct_error(t), "required argument is not a float");
  double real = converted.take();
  if (run.code == 'e') {
    if (auto half = to_half(real)) return run.type.store_bits(out, *half), Result<void>();
  } else if (run.code == 'd' || is_native_ || !std::isfinite(real) || std::isfinite(static_cast<float>(real))) {
    return run.type.store_real(out, real), Result<void>();
  }
  if (is<Int>(value)) return t.raise(struct_error(t), "int too large to convert");
  return t.raise(exc::OverflowError, "float too large to pack with {} format", run.code);
}

Result<void> RecordLayout::pack_value(Thread& t, const Run& run, uint8_t* out, Object& value) const {
  if (run.type.is_integer()) {
    TRY(pack_integer(t, run, out, value));
  } else if (run.code == '?') {
    *out = TRY(is_true(t, value));
  } else if (run.code == 'c') {
    if (!is<Bytes>(value) || value.as<Bytes>().size != 1)
      return t.raise(struct_error(t), "char format requires a bytes object of length 1");
    *out = value.as<Bytes>().data[0];
  } else {
    TRY(pack_real(t, run, out, value));
  }
  if (is_big_endian_) std::reverse(out, out + run.type.size);
  return {};
}

Result<void> RecordLayout::pack(Thread& t, uint8_t* out, Object* const* values) const {
  std::fill_n(out, size_, 0);
  for (const Run& run : runs_) {
    if (run.is_string()) {
      TRY(pack_string(t, run.code, out + run.offset, run.count, **values++));
    } else {
      for (Size i = 0; i < run.count; ++i) TRY(pack_value(t, run, out + run.offset + i * run.type.size, **values++));
    }
  }
  return {};
}

Result<Ref<>> RecordLayout::unpack_value(Thread& t, const Run& run, const uint8_t* item) const {
  if (run.is_string()) {
    std::string_view bytes(reinterpret_cast<const char*>(item), run.count);
    return Bytes::make(t, run.code == 'p' && run.count > 0 ? bytes.substr(1, *item) : bytes);
  }
  uint8_t swapped[8];
  if (is_big_endian_) std::reverse_copy(item, item + run.type.size, swapped), item = swapped;
  if (run.code == 'e') return Float::make(t, from_half(item[0] | item[1] << 8));
  return run.type.load(t, item);
}

Result<Ref<Tuple>> RecordLayout::unpack(Thread& t, const uint8_t* record) const {
  Ref<Tuple> values = TRY(Tuple::make(t, value_count_));
  Size filled = 0;
  for (const Run& run : runs_) {
    for (Size i = 0; i < (run.is_string() ? 1 : run.count); ++i) {
      values->init(filled++, TRY(unpack_value(t, run, record + run.offset + i * run.type.size)));
    }
  }
  return values;
}

}  // namespace imugi
