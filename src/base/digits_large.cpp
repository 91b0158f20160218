// The operations that take more than linear time. Beyond a few digits they repack into limbs and call GMP.

#include <gmp.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <type_traits>
#include <utility>

#include "base/ascii.h"
#include "base/digits.h"

namespace imugi::digits {
namespace {

static_assert(std::is_same_v<Limb, mp_limb_t> && GMP_NUMB_BITS == 64);

// Up to this many digit products, or with a factor this short, repacking costs more than GMP saves.
constexpr size_t kSchoolbookProducts = 36;
constexpr size_t kSchoolbookFactor = 2;

// With a spare limb, which several GMP functions need.
size_t limbs_for(size_t digit_count) { return digit_count * kBits / 64 + 2; }
size_t limbs_for(View a) { return limbs_for(a.size()); }

struct Limbs {
  Limb* data;
  mp_size_t size;
};

Limbs trimmed(Limb* data, mp_size_t size) {
  while (size > 0 && data[size - 1] == 0) --size;
  return {data, size};
}

// Hands out consecutive parts of the caller's scratch buffer.
class Workspace {
 public:
  explicit Workspace(Limb* scratch) : next_(scratch) {}

  Limb* take(size_t count) { return std::exchange(next_, next_ + count); }

  Limbs pack(View a) {
    Limb* out = take(limbs_for(a));
    mp_size_t size = 0;
    Limb pending = 0;
    int bits = 0;
    for (Limb digit : a) {
      pending |= digit << bits;
      if ((bits += kBits) < 64) continue;
      out[size++] = pending;
      bits -= 64;
      pending = digit >> (kBits - bits);
    }
    out[size++] = pending;
    return trimmed(out, size);
  }

 private:
  Limb* next_;
};

size_t unpack(Digit* out, Limb* data, mp_size_t size) {
  Limbs limbs = trimmed(data, size);
  if (limbs.size == 0) return 0;
  size_t count = size_for_bits(64 * limbs.size - std::countl_zero(data[limbs.size - 1]));
  Limb pending = 0;
  int bits = 0;
  for (size_t i = 0; i < count; ++i) {
    if (bits >= kBits) {
      out[i] = pending & kMask;
      pending >>= kBits;
      bits -= kBits;
    } else {
      Limb limb = limbs.size-- > 0 ? *data++ : 0;
      out[i] = (pending | limb << bits) & kMask;
      pending = limb >> (kBits - bits);
      bits += 64 - kBits;
    }
  }
  return count;
}

Limbs multiply_limbs(Limb* out, Limbs a, Limbs b) {
  if (a.size < b.size) std::swap(a, b);
  if (a.data == b.data) {
    mpn_sqr(out, a.data, a.size);
  } else {
    mpn_mul(out, a.data, a.size, b.data, b.size);
  }
  return trimmed(out, a.size + b.size);
}

// Replaces `a` by its remainder. `quotient` needs as much room as `a`.
Limbs reduce(Limbs a, Limbs modulus, Limb* quotient) {
  if (a.size < modulus.size) return a;
  mpn_tdiv_qr(quotient, a.data, 0, a.data, a.size, modulus.data, modulus.size);
  return trimmed(a.data, modulus.size);
}

// Divides a number that is not zero by its largest power of two, and returns that power's exponent.
size_t make_odd(Limbs& a) {
  size_t zeros = mpn_scan1(a.data, 0);
  a = {a.data + zeros / 64, static_cast<mp_size_t>(a.size - zeros / 64)};
  if (zeros % 64 != 0) mpn_rshift(a.data, a.data, a.size, zeros % 64);
  a = trimmed(a.data, a.size);
  return zeros;
}

// `out` needs count / 64 + 1 limbs more than `a`, and may be the same buffer.
Limbs shift_limbs_left(Limb* out, Limbs a, size_t count) {
  auto whole = static_cast<mp_size_t>(count / 64);
  mpn_copyd(out + whole, a.data, a.size);
  out[whole + a.size] = count % 64 != 0 ? mpn_lshift(out + whole, out + whole, a.size, count % 64) : 0;
  std::fill_n(out, whole, 0);
  return trimmed(out, whole + a.size + 1);
}

bool is_schoolbook(View a, View b) {
  return std::min(a.size(), b.size()) <= kSchoolbookFactor || a.size() * b.size() <= kSchoolbookProducts;
}

size_t multiply_schoolbook(Digit* out, View shorter, View longer) {
  if (shorter.empty()) return 0;
  multiply_add(out, longer, shorter[0], 0);
  for (size_t i = 1; i < shorter.size(); ++i) {
    Digit* row = out + i;
    uint64_t carry = 0, factor = shorter[i];
    for (size_t j = 0; j < longer.size(); ++j, carry >>= kBits) row[j] = (carry += row[j] + factor * longer[j]) & kMask;
    row[longer.size()] = carry;
  }
  return trim(out, shorter.size() + longer.size());
}

size_t copy_digits(Digit* out, View a) { return std::copy(a.begin(), a.end(), out) - out; }
bool bit_at(View a, size_t index) { return a[index / kBits] >> (index % kBits) & 1; }

size_t modular_power_of_words(Digit* out, uint64_t base, View exponent, uint64_t modulus) {
  auto times = [&](uint64_t a, uint64_t b) -> uint64_t {
    return modulus <= UINT32_MAX ? a * b % modulus : static_cast<__uint128_t>(a) * b % modulus;
  };
  uint64_t result = 1;
  for (size_t bit = bit_length(exponent); bit-- > 0;) {
    result = times(result, result);
    if (bit_at(exponent, bit)) result = times(result, base);
  }
  return from_uint64(out, result);
}

}  // namespace

size_t multiply_scratch(View a, View b) { return is_schoolbook(a, b) ? 0 : 2 * (limbs_for(a) + limbs_for(b)); }

size_t multiply(Digit* out, View a, View b, Limb* scratch) {
  if (a.size() > b.size()) std::swap(a, b);
  if (is_schoolbook(a, b)) return multiply_schoolbook(out, a, b);
  Workspace space(scratch);
  Limbs left = space.pack(a), right = a.data() == b.data() && a.size() == b.size() ? left : space.pack(b);
  Limbs product = multiply_limbs(space.take(left.size + right.size), left, right);
  return unpack(out, product.data, product.size);
}

size_t divide_scratch(View a, View b) { return b.size() == 1 ? 0 : 2 * limbs_for(a) + limbs_for(b); }

DivisionSizes divide(Digit* quotient, Digit* remainder, View a, View b, Limb* scratch) {
  if (b.size() == 1) {
    remainder[0] = divide_by_digit(quotient, a, b[0]);
    return {trim(quotient, a.size()), trim(remainder, 1)};
  }
  if (compare(a, b) < 0) return {0, copy_digits(remainder, a)};
  Workspace space(scratch);
  Limbs dividend = space.pack(a), divisor = space.pack(b);
  Limb* whole = space.take(dividend.size);
  Limbs rest = reduce(dividend, divisor, whole);
  return {unpack(quotient, whole, dividend.size - divisor.size + 1), unpack(remainder, rest.data, rest.size)};
}

std::optional<size_t> power_size(View base, uint64_t exponent) {
  if (bit_length(base) <= 1) return 1;
  int64_t scale = 0;
  double fraction = to_fraction(base, scale);
  double bits = (std::log2(fraction) + static_cast<double>(scale)) * static_cast<double>(exponent);
  if (bits > 0x1p48) return std::nullopt;
  return static_cast<size_t>(bits / kBits) + 2;
}

size_t power_scratch(size_t power_size) { return 3 * limbs_for(power_size) + 2; }

size_t power(Digit* out, View base, uint64_t exponent, Limb* scratch) {
  if (exponent == 0) return from_uint64(out, 1);
  if (bit_length(base) <= 1) return copy_digits(out, base);
  Workspace space(scratch);
  // Factors of two become one final shift, which makes 2 ** n linear and 10 ** n cheaper.
  Limbs odd = space.pack(base);
  size_t shift = make_odd(odd) * exponent, room = limbs_for(power_size(base, exponent).value_or(0)) + 1;
  Limb *current = space.take(room), *spare = space.take(room);
  Limbs result = odd;
  auto multiply_by = [&](Limbs factor) {
    std::swap(current, spare);
    result = multiply_limbs(current, result, factor);
  };
  for (int bit = 62 - std::countl_zero(exponent); bit >= 0; --bit) {
    multiply_by(result);
    if (exponent >> bit & 1) multiply_by(odd);
  }
  result = shift_limbs_left(spare, result, shift);
  return unpack(out, result.data, result.size);
}

// Modular powers multiply by one of 2^kWindow precomputed powers for every kWindow bits of the exponent.
constexpr size_t kWindow = 5;

size_t modular_power_scratch(View base, View exponent, View modulus) {
  return 2 * limbs_for(base) + ((1 << kWindow) + 7) * limbs_for(modulus);
}

size_t modular_power(Digit* out, View base, View exponent, View modulus, Limb* scratch) {
  if (exponent.empty()) return from_uint64(out, 1);
  Workspace space(scratch);
  Limbs divisor = space.pack(modulus), first = space.pack(base);
  Limb* quotient = space.take(first.size + 2 * divisor.size);
  first = reduce(first, divisor, quotient);
  if (first.size == 0) return 0;
  if (divisor.size == 1) return modular_power_of_words(out, first.data[0], exponent, divisor.data[0]);

  Limb* product = space.take(2 * divisor.size);
  auto times = [&](Limb* target, Limbs a, Limbs b) -> Limbs {
    if (a.size == 0 || b.size == 0) return {target, 0};
    Limbs rest = reduce(multiply_limbs(product, a, b), divisor, quotient);
    std::copy_n(rest.data, rest.size, target);
    return {target, rest.size};
  };
  size_t bits = bit_length(exponent), window = bits > 64 ? kWindow : 1;
  Limbs powers[1 << kWindow] = {{}, first};
  for (size_t i = 2; i < size_t{1} << window; ++i) powers[i] = times(space.take(divisor.size), powers[i - 1], first);

  Limbs result = {space.take(divisor.size), 1};
  result.data[0] = 1;
  for (size_t bit = bits, chunk = 0; bit-- > 0;) {
    result = times(result.data, result, result);
    chunk = 2 * chunk + bit_at(exponent, bit);
    if (bit % window == 0 && chunk != 0) result = times(result.data, result, powers[std::exchange(chunk, 0)]);
  }
  return unpack(out, result.data, result.size);
}

size_t gcd_scratch(View a, View b) { return 2 * (limbs_for(a) + limbs_for(b)); }

size_t gcd(Digit* out, View a, View b, Limb* scratch) {
  if (a.empty() || b.empty()) return copy_digits(out, a.empty() ? b : a);
  Workspace space(scratch);
  Limbs larger = space.pack(a), smaller = space.pack(b);
  size_t twos = std::min(make_odd(larger), make_odd(smaller));
  if (larger.size < smaller.size) std::swap(larger, smaller);
  Limbs result = {space.take(limbs_for(a) + limbs_for(b)), 1};
  if (smaller.size == 1) {
    result.data[0] = mpn_gcd_1(larger.data, larger.size, smaller.data[0]);
  } else {
    result.size = mpn_gcd(result.data, larger.data, larger.size, smaller.data, smaller.size);
  }
  result = shift_limbs_left(result.data, result, twos);
  return unpack(out, result.data, result.size);
}

size_t square_root_scratch(View a) { return 2 * limbs_for(a); }

size_t square_root(Digit* out, View a, Limb* scratch) {
  if (a.empty()) return 0;
  Workspace space(scratch);
  Limbs square = space.pack(a);
  Limb* root = space.take(square.size);
  mpn_sqrtrem(root, nullptr, square.data, square.size);
  return unpack(out, root, (square.size + 1) / 2);
}

size_t text_size(View a, int base) {
  // GMP wants room for the largest number of as many limbs, and one character more.
  size_t limbs = bit_length(a) / 64 + 1;
  double bits = 64.0 * static_cast<double>(limbs);
  return static_cast<size_t>(bits / (base == 10 ? 3.32 : std::floor(std::log2(base)))) + 2;
}

size_t to_text_scratch(View a) { return limbs_for(a); }

size_t to_text(char* out, View a, int base, Limb* scratch) {
  if (auto word = to_uint64(a)) return std::to_chars(out, out + text_size(a, base), *word, base).ptr - out;
  Limbs limbs = Workspace(scratch).pack(a);
  auto* values = reinterpret_cast<unsigned char*>(out);
  unsigned char* end = values + mpn_get_str(values, base, limbs.data, limbs.size);
  unsigned char* first = std::find_if(values, end, [](int value) { return value != 0; });
  std::transform(first, end, out, [](int value) { return value < 10 ? '0' + value : 'a' + value - 10; });
  return end - first;
}

size_t parsed_size(size_t text_size, int base) {
  return size_for_bits(text_size * std::bit_width(static_cast<unsigned>(base - 1))) + 1;
}

size_t from_text_scratch(size_t text_size, int base) {
  return text_size / sizeof(Limb) + 1 + limbs_for(parsed_size(text_size, base));
}

size_t from_text(Digit* out, std::string_view text, int base, Limb* scratch) {
  Workspace space(scratch);
  auto* values = reinterpret_cast<unsigned char*>(space.take(text.size() / sizeof(Limb) + 1));
  size_t count = 0;
  for (char c : text) {
    if (c != '_' && (count > 0 || c != '0')) values[count++] = ascii::digit_value(c);
  }
  if (count == 0) return 0;
  Limb* limbs = space.take(limbs_for(parsed_size(count, base)));
  return unpack(out, limbs, mpn_set_str(limbs, values, count, base));
}

size_t true_divide_scratch(View a, View b) { return 5 * (std::max(limbs_for(a), limbs_for(b)) + 3); }

std::optional<double> true_divide(View a, View b, Limb* scratch) {
  if (a.empty()) return 0.0;
  // Scale so that the quotient has 62 or 63 bits, and let its lowest bit stand for the remainder.
  int64_t scale = 62 - (static_cast<int64_t>(bit_length(a)) - static_cast<int64_t>(bit_length(b)));
  if (scale < -DBL_MAX_EXP) return std::nullopt;
  if (scale > 2 * DBL_MAX_EXP) return 0.0;
  Workspace space(scratch);
  size_t room = std::max(limbs_for(a), limbs_for(b)) + 3;
  Limbs dividend = space.pack(a), divisor = space.pack(b);
  dividend = shift_limbs_left(space.take(room), dividend, std::max<int64_t>(scale, 0));
  divisor = shift_limbs_left(space.take(room), divisor, std::max<int64_t>(-scale, 0));
  Limb* whole = space.take(room);
  bool inexact = reduce(dividend, divisor, whole).size != 0;
  uint64_t quotient = whole[0] | inexact;

  // Round once, to the precision that the result has: less than usual if it is subnormal.
  int64_t dropped =
      std::max(64 - std::countl_zero(quotient) - int64_t{DBL_MANT_DIG}, scale + DBL_MIN_EXP - DBL_MANT_DIG);
  if (dropped > 63) return 0.0;
  uint64_t half = uint64_t{1} << (dropped - 1), kept = quotient >> dropped;
  if ((quotient & half) && ((quotient & (half - 1)) || (kept & 1))) ++kept;
  double result = std::ldexp(static_cast<double>(kept), static_cast<int>(dropped - scale));
  return std::isinf(result) ? std::nullopt : std::optional(result);
}

}  // namespace imugi::digits
