#include "object/number.h"

#include <algorithm>

#include "base/digits.h"

namespace imugi {
namespace {

constexpr Size kMostDigits = (kMaxSize - sizeof(VarObject)) / Int::kItemSize;

digits::View digits_of(const Int& value) { return {value.digits, static_cast<size_t>(value.digit_count())}; }

// For a magnitude of at least two digits.
Result<Ref<Int>> int_from_word(Thread& t, uint64_t magnitude, bool negative) {
  Size count = magnitude >> 2 * Int::kDigitBits != 0 ? 3 : 2;
  Ref<Int> result = TRY(allocate_leaf<Int>(t, *t.types.integer, sizeof(VarObject) + count * Int::kItemSize));
  digits::from_uint64(result->digits, magnitude);
  result->size = negative ? -count : count;
  return result;
}

}  // namespace

std::optional<uint64_t> Int::to_uint64() const {
  if (is_negative()) return std::nullopt;
  return digits::to_uint64(digits_of(*this));
}

std::optional<int64_t> Int::wide_to_int64() const {
  auto magnitude = digits::to_uint64(digits_of(*this));
  if (!magnitude || *magnitude - is_negative() > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(is_negative() ? -*magnitude : *magnitude);
}

uint64_t Int::low_bits() const {
  uint64_t bits = 0;
  for (Size i = std::min<Size>(digit_count(), 3); i-- > 0;) bits = bits << kDigitBits | digits[i];
  return is_negative() ? -bits : bits;
}

Result<double> Int::to_double(Thread& t) const {
  if (is_word()) return static_cast<double>(word_value());
  auto magnitude = digits::to_double(digits_of(*this));
  if (!magnitude) return t.raise(exc::OverflowError, "int too large to convert to float");
  return is_negative() ? -*magnitude : *magnitude;
}

Result<Ref<Int>> Int::make_wide(Thread& t, int64_t value) {
  return int_from_word(t, value < 0 ? -static_cast<uint64_t>(value) : value, value < 0);
}

Result<Ref<Int>> Int::make_unsigned(Thread& t, uint64_t value) {
  return value <= kDigitMask ? make(t, static_cast<int64_t>(value)) : int_from_word(t, value, false);
}

Result<Ref<Int>> Int::with_digits(Thread& t, Size count) {
  if (static_cast<size_t>(count) > kMostDigits) return t.raise(exc::OverflowError, "too many digits in integer");
  size_t bytes = sizeof(VarObject) + std::max<size_t>(count, 2) * kItemSize;
  Ref<Int> result = TRY(allocate_leaf<Int>(t, *t.types.integer, bytes));
  result->size = count;
  return result;
}

Ref<Int> Int::normalize(Thread& t, Ref<Int> magnitude, bool negative) {
  auto count = static_cast<Size>(digits::trim(magnitude->digits, magnitude->size));
  if (count == 0) return retain(cached(t, 0));
  magnitude->size = negative ? -count : count;
  if (count == 1 && is_cached(magnitude->compact_value())) return retain(cached(t, magnitude->compact_value()));
  return magnitude;
}

Result<Ref<Int>> Int::exact(Thread& t, Int& value) {
  if (value.type == t.types.integer) return retain(value);
  if (value.is_word()) return make(t, value.word_value());
  Ref<Int> copy = TRY(with_digits(t, value.digit_count()));
  std::copy_n(value.digits, value.digit_count(), copy->digits);
  copy->size = value.size;
  return copy;
}

}  // namespace imugi
