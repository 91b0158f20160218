#include "types/int/in_pieces.h"

#include <algorithm>

#include "object/vector.h"

namespace imugi::in_pieces {
namespace {

size_t size_of(Int& a) { return digits_of(a).size(); }

IntResult high_digits(Thread& t, Int& a, size_t dropped) {
  return int_from_digits(t, {digits_of(a).subspan(std::min(dropped, size_of(a)))});
}

IntResult low_digits(Thread& t, Int& a, size_t count) {
  return int_from_digits(t, {{a.digits, digits::trim(a.digits, std::min(count, size_of(a)))}});
}

// high * 2**(30 * places) + low
IntResult joined(Thread& t, Int& high, size_t places, Int& low) {
  TRY(t.charge(static_cast<Size>(size_of(high) + places) / 8));
  return int_add(t, *TRY(int_shift_left(t, high, places * digits::kBits)), low);
}

IntResult combination(Thread& t, int64_t p, Int& a, int64_t q, Int& b) {
  Ref<Int> first = TRY(int_multiply(t, a, *TRY(Int::make(t, p))));
  return int_add(t, *first, *TRY(int_multiply(t, b, *TRY(Int::make(t, q)))));
}

}  // namespace

// Karatsuba's method.
IntResult multiply(Thread& t, Int& a, Int& b) {
  if (size_of(a) < size_of(b)) return multiply(t, b, a);
  size_t half = size_of(a) / 2;
  Ref<Int> a1 = TRY(high_digits(t, a, half)), a0 = TRY(low_digits(t, a, half));
  Ref<Int> b1 = &a == &b ? retain(a1) : TRY(high_digits(t, b, half));
  Ref<Int> b0 = &a == &b ? retain(a0) : TRY(low_digits(t, b, half));
  Ref<Int> low = TRY(int_multiply(t, *a0, *b0));
  if (b1->size == 0) return joined(t, *TRY(int_multiply(t, *a1, *b0)), half, *low);
  Ref<Int> high = TRY(int_multiply(t, *a1, *b1));
  a0 = TRY(int_add(t, *a0, *a1));
  b0 = &a == &b ? retain(a0) : TRY(int_add(t, *b0, *b1));
  Ref<Int> middle = TRY(int_multiply(t, *a0, *b0));
  middle = TRY(int_subtract(t, *middle, *TRY(int_add(t, *high, *low))));
  return joined(t, *TRY(joined(t, *high, half, *middle)), half, *low);
}

Result<IntDivision> divide(Thread& t, Int& a, Int& b) {
  Ref<Int> divisor = TRY(int_absolute(t, b));
  size_t quotient_size = size_of(a) - size_of(b);
  if (quotient_size + 2 >= size_of(b)) {
    // Long division with two huge digits.
    size_t half = quotient_size / 2;
    IntDivision high = TRY(int_divmod(t, *TRY(high_digits(t, a, half)), *divisor));
    Ref<Int> rest = TRY(joined(t, *high.remainder, half, *TRY(low_digits(t, a, half))));
    IntDivision low = TRY(int_divmod(t, *rest, *divisor));
    return IntDivision{TRY(joined(t, *high.quotient, half, *low.quotient)), std::move(low.remainder)};
  }
  // The leading digits give the quotient, or one more.
  size_t dropped = size_of(b) - quotient_size - 2;
  Ref<Int> leading = TRY(high_digits(t, a, dropped));
  Ref<Int> quotient = TRY(int_floor_divide(t, *leading, *TRY(high_digits(t, b, dropped))));
  Ref<Int> product = TRY(int_multiply(t, *quotient, *divisor));
  Ref<Int> remainder = TRY(int_subtract(t, *TRY(int_absolute(t, a)), *product));
  while (remainder->is_negative()) {
    quotient = TRY(int_subtract(t, *quotient, Int::cached(t, 1)));
    remainder = TRY(int_add(t, *remainder, *divisor));
  }
  return IntDivision{std::move(quotient), std::move(remainder)};
}

IntResult power(Thread& t, Int& base, uint64_t exponent) {
  Ref<Int> root = TRY(int_power(t, base, exponent / 2));
  Ref<Int> square = TRY(int_multiply(t, *root, *root));
  return exponent % 2 == 0 ? std::move(square) : int_multiply(t, *square, base);
}

IntResult modular_power(Thread& t, Int& base, Int& exponent, Int& modulus) {
  Ref<Int> result = retain(Int::cached(t, 1));
  for (size_t bit = bit_length(exponent); bit-- > 0;) {
    TRY(t.charge());
    result = TRY(int_modulo(t, *TRY(int_multiply(t, *result, *result)), modulus));
    if ((exponent.digits[bit / digits::kBits] >> bit % digits::kBits & 1) != 0)
      result = TRY(int_modulo(t, *TRY(int_multiply(t, *result, base)), modulus));
  }
  return result;
}

// Lehmer's method: the leading bits alone decide a run of Euclid's steps.
IntResult gcd(Thread& t, Int& first, Int& second) {
  Ref<Int> a = TRY(int_absolute(t, first)), b = TRY(int_absolute(t, second));
  if (compare_ints(*a, *b) < 0) std::swap(a, b);
  while (size_of(*a) > kGcdSize && b->size != 0) {
    TRY(t.charge(a->size / 8));
    size_t shift = bit_length(*a) - 60;
    int64_t x = TRY(int_shift_right(t, *a, shift))->word_value(), y = TRY(int_shift_right(t, *b, shift))->word_value();
    int64_t p = 1, q = 0, r = 0, s = 1;
    while (y + r != 0 && y + s != 0 && (x + p) / (y + r) == (x + q) / (y + s)) {
      int64_t quotient = (x + p) / (y + r);
      p = std::exchange(r, p - quotient * r);
      q = std::exchange(s, q - quotient * s);
      x = std::exchange(y, x - quotient * y);
    }
    Ref<Int> next = TRY(q == 0 ? int_modulo(t, *a, *b) : combination(t, r, *a, s, *b));
    a = q == 0 ? std::move(b) : TRY(combination(t, p, *a, q, *b));
    b = std::move(next);
  }
  return b->size == 0 ? std::move(a) : int_gcd(t, *a, *b);
}

// One step of Newton's method, from the root of the leading half.
IntResult square_root(Thread& t, Int& a) {
  size_t shift = bit_length(a) / 4 - 1;
  Ref<Int> root = TRY(int_square_root(t, *TRY(int_shift_right(t, a, 2 * shift))));
  root = TRY(int_shift_left(t, *root, shift));
  root = TRY(int_shift_right(t, *TRY(int_add(t, *root, *TRY(int_floor_divide(t, a, *root)))), 1));
  while (compare_ints(*TRY(int_multiply(t, *root, *root)), a) > 0)
    root = TRY(int_subtract(t, *root, Int::cached(t, 1)));
  return root;
}

Result<void> write_decimal(Thread& t, Int& a, char* out, size_t count) {
  if (size_of(a) > kTextSize) {
    size_t low = count / 2;
    Ref<Int> scale = TRY(int_power(t, Int::cached(t, 10), low));
    IntDivision parts = TRY(int_divmod(t, *TRY(int_absolute(t, a)), *scale));
    TRY(write_decimal(t, *parts.quotient, out, count - low));
    return write_decimal(t, *parts.remainder, out + count - low, low);
  }
  Vector<char> text;
  TRY(text.reserve(t, static_cast<Size>(digits::text_size(digits_of(a), 10))));
  LimbScratch scratch;
  digits::Limb* limbs = TRY(scratch.take(t, digits::to_text_scratch(digits_of(a))));
  size_t size = digits::to_text(text.data(), digits_of(a), 10, limbs);
  std::copy_n(text.data(), size, std::fill_n(out, count - size, '0'));
  return {};
}

IntResult parse(Thread& t, std::string_view text, int base) {
  if (size_t size = digits::parsed_size(text.size(), base); size <= kTextSize) {
    LimbScratch scratch;
    digits::Limb* limbs = TRY(scratch.take(t, digits::from_text_scratch(text.size(), base)));
    return build_int(t, size, false, [&](digits::Digit* out) { return digits::from_text(out, text, base, limbs); });
  }
  std::string_view high = text.substr(0, text.size() / 2), low = text.substr(high.size());
  Ref<Int> result = TRY(parse(t, high, base));
  Ref<Int> scale = TRY(int_power(t, Int::cached(t, base), low.size() - std::ranges::count(low, '_')));
  result = TRY(int_multiply(t, *result, *scale));
  return int_add(t, *result, *TRY(parse(t, low, base)));
}

}  // namespace imugi::in_pieces
