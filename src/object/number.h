// Ints and floats, laid out exactly as CPython's, and complex numbers.
#pragma once

#include "object/allocate.h"

namespace imugi {

// The magnitude is abs(size) digits of 30 bits, lowest first and with no leading zero; `size` carries the sign.
// Zero has size 0 and still has digits[0] == 0. A bool is an Int of type bool.
struct Int : VarObject {
  static constexpr Kind kKind = Kind::Int;
  static constexpr uint32_t kItemSize = sizeof(uint32_t);
  static constexpr int kDigitBits = 30;
  static constexpr uint32_t kDigitMask = (1U << kDigitBits) - 1;

  uint32_t digits[2];  // As many as needed.

  bool is_negative() const { return size < 0; }
  Size digit_count() const { return size < 0 ? -size : size; }
  bool is_compact() const { return static_cast<size_t>(size + 1) < 3; }  // At most one digit.
  int64_t compact_value() const { return size * static_cast<int64_t>(digits[0]); }
  bool is_word() const { return static_cast<size_t>(size + 2) < 5; }  // At most two.
  int64_t word_value() const {
    if (is_compact()) return compact_value();
    int64_t magnitude = digits[0] | static_cast<int64_t>(digits[1]) << kDigitBits;
    return size < 0 ? -magnitude : magnitude;
  }
  // The same, for where one and two digits come in no pattern that the processor could predict.
  int64_t unbranched_word_value() const {
    int64_t sign = size >> 63;
    int64_t has_second = -(((size ^ sign) - sign) >> 1);
    return ((digits[0] | (digits[1] & has_second) << kDigitBits) ^ sign) - sign;
  }
  // Nothing if the value does not fit.
  std::optional<int64_t> to_int64() const { return is_word() ? word_value() : wide_to_int64(); }
  std::optional<uint64_t> to_uint64() const;
  uint64_t low_bits() const;  // The value modulo 2**64.
  Result<double> to_double(Thread& t) const;

  static bool is_cached(int64_t value) {
    return static_cast<uint64_t>(value) - kSmallestCachedInt <= kLargestCachedInt - kSmallestCachedInt;
  }
  static Int& cached(Thread& t, int64_t value) {
    return *reinterpret_cast<Int*>(t.singletons.cached_ints + value * static_cast<int64_t>(kCachedIntStride));
  }
  static bool fits_digit(int64_t value) { return static_cast<uint64_t>(value) + kDigitMask <= 2ULL * kDigitMask; }
  // For a non-zero value of one digit.
  void set_compact(int64_t value) {
    size = (value >> 63) | 1;
    digits[0] = static_cast<uint32_t>(value < 0 ? -value : value);
  }

  static bool fits_word(int64_t value) {
    constexpr uint64_t kLargest = (uint64_t{1} << 2 * kDigitBits) - 1;
    return static_cast<uint64_t>(value) + kLargest <= 2 * kLargest;
  }
  // For a non-zero value of at most two.
  void set_word(int64_t value) {
    int64_t sign = value >> 63, magnitude = (value ^ sign) - sign;
    digits[0] = magnitude & kDigitMask;
    digits[1] = static_cast<uint32_t>(magnitude >> kDigitBits);
    size = ((magnitude > kDigitMask ? 2 : 1) ^ sign) - sign;
  }

  static Result<Ref<Int>> make(Thread& t, int64_t value) {
    if (is_cached(value)) return retain(cached(t, value));
    if (!fits_digit(value)) [[unlikely]]
      return make_wide(t, value);
    Ref<Int> result = TRY(allocate_leaf<Int>(t, *t.types.integer));
    result->set_compact(value);
    return result;
  }
  static Result<Ref<Int>> make_unsigned(Thread& t, uint64_t value);
  // An exact int with this many unset digits, never smaller than sizeof(Int). Pass it through normalize().
  static Result<Ref<Int>> with_digits(Thread& t, Size count);
  // Drops leading zeros, applies the sign, and swaps a small value for the cached one.
  static Ref<Int> normalize(Thread& t, Ref<Int> magnitude, bool negative);
  // The same value as an exact int.
  static Result<Ref<Int>> exact(Thread& t, Int& value);

  static void destroy_exact(Object* object) { Heap::free(object); }

 private:
  static Result<Ref<Int>> make_wide(Thread& t, int64_t value);
  std::optional<int64_t> wide_to_int64() const;
};

struct Float : Object {
  static constexpr Kind kKind = Kind::Float;
  double value;

  static Result<Ref<Float>> make(Thread& t, double value) {
    Ref<Float> result = TRY(allocate_leaf<Float>(t, *t.types.floating));
    result->value = value;
    return result;
  }
  static void destroy_exact(Object* object) { Heap::free(object); }
};

struct Complex : Object {
  static constexpr Kind kKind = Kind::Complex;
  double real, imag;

  static Result<Ref<Complex>> make(Thread& t, double real, double imag) {
    Ref<Complex> result = TRY(allocate_leaf<Complex>(t, *t.types.complex));
    result->real = real;
    result->imag = imag;
    return result;
  }
};

}  // namespace imugi
