#include "modules/decimal/natural.h"

#include <gmp.h>

#include <cmath>

#include "types/int/in_pieces.h"

namespace imugi::decimal {
namespace {

constexpr int kLimbBits = 64;
constexpr Size kLimbsWrittenDirectly = 16;

// Past this size, an interpreter that may be stopped goes through ints, which know how to work in pieces.
bool is_huge(Thread& t, Size limbs) { return limbs > Size{in_pieces::kDividendSize} / 2 && t.is_stoppable; }

// Work at one precision asks for the same few powers of ten again and again.
struct RecentPowers {
  static constexpr int64_t kLargestKept = 100'000;
  struct Entry {
    int64_t count = 0;
    Natural power;
  };
  Entry entries[61];
};

// Finishes a natural of which `size` limbs were written.
void trim(Natural& a, Size size) {
  const uint64_t* limbs = a.data();
  while (size > 1 && limbs[size - 1] == 0) --size;
  a.size = size;
  if (a.large && size <= kInlineLimbs) {
    std::copy_n(limbs, size, a.limbs.begin());
    a.large = nullptr;
  }
}

// For a few limbs this beats GMP, which first inverts the divisor.
uint64_t divide_limbs(uint64_t* quotient, const uint64_t* limbs, Size size, uint64_t divisor) {
  if (size > kInlineLimbs) return mpn_divrem_1(quotient, 0, limbs, size, divisor);
  uint64_t rest = 0;
  for (Size i = size; i-- > 0;) {
    uint64_t limb = limbs[i];
    quotient[i] = rest == 0 ? limb / divisor : static_cast<uint64_t>((DoubleWord{rest} << kLimbBits | limb) / divisor);
    rest = limb - quotient[i] * divisor;
  }
  return rest;
}

void write_word(uint64_t word, char* out, int64_t count) {
  for (; count >= 2; word /= 100) {
    auto pair = static_cast<unsigned>(word % 100);
    out[--count] = static_cast<char>('0' + pair % 10);
    out[--count] = static_cast<char>('0' + pair / 10);
  }
  if (count == 1) out[0] = static_cast<char>('0' + word);
}

}  // namespace

uint64_t Natural::modulo(uint64_t divisor) const {
  Limbs unused;
  return large ? mpn_mod_1(data(), size, divisor) : divide_limbs(unused.data(), limbs.data(), size, divisor);
}

int64_t Natural::bit_count() const { return kLimbBits * size - std::countl_zero(data()[size - 1]); }
bool Natural::bit(int64_t index) const { return (data()[index / kLimbBits] >> index % kLimbBits & 1) != 0; }

double Natural::log10() const {
  if (is_word()) return std::log10(word());
  const uint64_t* top = data() + size - 2;
  return std::log10(static_cast<double>(top[1]) * 0x1p64 + static_cast<double>(top[0])) +
         static_cast<double>((size - 2) * kLimbBits) * std::log10(2.0);
}

int compare_wide(const Natural& a, const Natural& b) {
  return a.size != b.size ? (a.size < b.size ? -1 : 1) : mpn_cmp(a.data(), b.data(), a.size);
}

bool Naturals::can_hold(double digits) {
  if (digits > kMostDigits && !std::exchange(failed_, true)) (void)t.raise_no_memory();
  return !failed_;
}

bool Naturals::make_room(Natural& result, Size size) {
  if (size <= kInlineLimbs) return true;
  if (can_hold(static_cast<double>(size * kWordDigits)) && !t.charge(size).failed()) {
    result.large = Bytes::uninitialized(t, size * Size{sizeof(uint64_t)}).or_null();
  }
  failed_ = !result.large;
  return !failed_;
}

Natural Naturals::wide_sum(const Natural& a, const Natural& b) {
  if (a.size < b.size) return wide_sum(b, a);
  Natural result;
  if (!make_room(result, a.size + 1)) return result;
  result.data()[a.size] = mpn_add(result.data(), a.data(), a.size, b.data(), b.size);
  trim(result, a.size + 1);
  return result;
}

Natural Naturals::wide_difference(const Natural& larger, const Natural& smaller) {
  Natural result;
  if (failed_ || !make_room(result, larger.size)) return result;
  mpn_sub(result.data(), larger.data(), larger.size, smaller.data(), smaller.size);
  trim(result, larger.size);
  return result;
}

Natural Naturals::wide_product(const Natural& a, const Natural& b) {
  if (a.size < b.size) return wide_product(b, a);
  if (is_huge(t, a.size + b.size) && !b.is_word()) return through_ints(int_multiply, a, b);
  Natural result;
  if (!make_room(result, a.size + b.size)) return result;
  if (b.is_word()) {
    result.data()[a.size] = mpn_mul_1(result.data(), a.data(), a.size, b.word());
  } else if (&a == &b) {
    mpn_sqr(result.data(), a.data(), a.size);
  } else {
    mpn_mul(result.data(), a.data(), a.size, b.data(), b.size);
  }
  trim(result, a.size + b.size);
  return result;
}

uint64_t Naturals::divide_in_place(Natural& a, uint64_t divisor) {
  if (a.is_word()) return std::exchange(a.limbs[0], a.word() / divisor) % divisor;
  if (a.large) {
    Division parts = wide_division(a, divisor);
    a = std::move(parts.quotient);
    return parts.remainder.word();
  }
  uint64_t rest = divide_limbs(a.limbs.data(), a.limbs.data(), a.size, divisor);
  if (a.limbs[a.size - 1] == 0) --a.size;
  return rest;
}

Division Naturals::wide_division(const Natural& a, const Natural& b) {
  Division result;
  auto& [quotient, remainder] = result;
  Size size = a.size - b.size + 1;
  if (size <= 0) remainder = Natural(a);
  if (size > 0 && is_huge(t, a.size) && !b.is_word()) {
    quotient = through_ints(int_floor_divide, a, b);
    Natural whole = product(quotient, b);
    if (!failed_) remainder = difference(a, whole);
    return result;
  }
  if (size <= 0 || failed_ || !make_room(quotient, size)) return result;
  if (b.is_word()) {
    remainder.limbs[0] = divide_limbs(quotient.data(), a.data(), a.size, b.word());
  } else if (make_room(remainder, b.size)) {
    mpn_tdiv_qr(quotient.data(), remainder.data(), 0, a.data(), a.size, b.data(), b.size);
    trim(remainder, b.size);
  } else {
    quotient.large = nullptr;
    return result;
  }
  trim(quotient, size);
  return result;
}

int64_t Naturals::wide_digit_count(const Natural& a) {
  if (!a.large) {
    int64_t estimate = a.bit_count() * 1233 >> 12;
    return estimate + (mpn_cmp(a.limbs.data(), kPowersOfTen[estimate].data(), a.size) >= 0 ? 1 : 0);
  }
  // The logarithm settles it, except very near a power of ten.
  double logarithm = a.log10();
  auto below = static_cast<int64_t>(logarithm - 1e-5), above = static_cast<int64_t>(logarithm + 1e-5);
  return above + (below == above || compare_wide(a, power_of_ten(above)) >= 0 ? 1 : 0);
}

Natural Naturals::power_of_ten(int64_t count) {
  if (count > RecentPowers::kLargestKept) return power(10, count);
  if (count > kInlineDigits) {
    auto& entries = t.state<RecentPowers>().entries;
    RecentPowers::Entry& entry = entries[count % std::ssize(entries)];
    if (entry.count == count) return entry.power;
    Natural made = power(10, count);
    if (!failed_) entry = {count, made};
    return made;
  }
  Natural result;
  result.limbs = kPowersOfTen[count];
  result.size = (count * 3402 >> 16) + 1;  // log2(10) / 64 is just under 3402 / 65536.
  return result;
}

Natural Naturals::power(uint64_t base, int64_t exponent) {
  Natural result = 1;
  if (!can_hold(static_cast<double>(exponent) * std::log10(base))) return result;
  for (auto bit = static_cast<int>(std::bit_width<uint64_t>(exponent)); bit-- > 0;) {
    result = product(result, result);
    if ((exponent >> bit & 1) != 0) result = product(result, base);
  }
  return result;
}

Natural Naturals::through_ints(Result<Ref<Int>> (*operation)(Thread&, Int&, Int&), const Natural& a, const Natural& b) {
  Ref<Int> left = to_int(a).or_null();
  Ref<Int> right = left ? to_int(b).or_null() : nullptr;
  Ref<Int> result = right ? operation(t, *left, *right).or_null() : nullptr;
  failed_ = !result;
  return result ? magnitude_of(*result) : Natural();
}

Natural Naturals::modular_power(const Natural& base, const Natural& exponent, const Natural& modulus) {
  auto as_int = [&]() -> IntResult {
    Ref<Int> a = TRY(to_int(base)), b = TRY(to_int(exponent));
    return int_modular_power(t, *a, *b, *TRY(to_int(modulus)));
  };
  Ref<Int> result = as_int().or_null();
  failed_ = !result;
  return result ? magnitude_of(*result) : Natural();
}

Natural Naturals::square_root(const Natural& a) {
  if (is_huge(t, a.size)) return through_ints([](Thread& t, Int& x, Int&) { return int_square_root(t, x); }, a, 0);
  Natural root;
  if (a.is_zero() || !make_room(root, (a.size + 1) / 2)) return root;
  mpn_sqrtrem(root.data(), nullptr, a.data(), a.size);
  trim(root, (a.size + 1) / 2);
  return root;
}

Natural Naturals::magnitude_of(Int& value) {
  if (value.is_word()) return static_cast<uint64_t>(std::abs(value.word_value()));
  Natural result;
  Size size = (value.digit_count() * Int::kDigitBits + kLimbBits - 1) / kLimbBits;
  if (!make_room(result, size)) return result;
  uint64_t* limbs = result.data();
  std::fill_n(limbs, size, 0);
  for (Size i = 0; i < value.digit_count(); ++i) {
    Size limb = i * Int::kDigitBits / kLimbBits;
    DoubleWord bits = DoubleWord{value.digits[i]} << (i * Int::kDigitBits % kLimbBits);
    limbs[limb] |= static_cast<uint64_t>(bits);
    if (limb + 1 < size) limbs[limb + 1] |= static_cast<uint64_t>(bits >> kLimbBits);
  }
  trim(result, size);
  return result;
}

Result<Ref<Int>> Naturals::to_int(const Natural& a, bool negative) {
  TRY(check());
  if (auto word = static_cast<int64_t>(a.word()); a.is_word() && word >= 0)
    return Int::make(t, negative ? -word : word);
  Size count = (a.bit_count() + Int::kDigitBits - 1) / Int::kDigitBits;
  return build_int(t, count, negative, [&](uint32_t* digits) {
    const uint64_t* limbs = a.data();
    for (Size i = 0; i < count; ++i) {
      Size limb = i * Int::kDigitBits / kLimbBits;
      DoubleWord bits = DoubleWord{limb + 1 < a.size ? limbs[limb + 1] : 0} << kLimbBits | limbs[limb];
      digits[i] = static_cast<uint32_t>(bits >> (i * Int::kDigitBits % kLimbBits)) & Int::kDigitMask;
    }
    return count;
  });
}

// These two halve the text, so they are as quick as multiplication and need no limit on the number of digits.
Natural Naturals::read_digits(std::string_view digits) {
  if (digits.size() <= kWordDigits) {
    uint64_t word = 0;
    for (char digit : digits) word = word * 10 + (digit - '0');
    return word;
  }
  size_t half = digits.size() / 2;
  Natural high = scaled(read_digits(digits.substr(0, half)), static_cast<int64_t>(digits.size() - half));
  return sum(high, read_digits(digits.substr(half)));
}

void Naturals::write_digits(const Natural& a, char* out, int64_t count) {
  if (failed_) return;
  if (a.is_word()) return write_word(a.word(), out, count);
  if (a.size > kLimbsWrittenDirectly) {
    int64_t low = count / 2;
    Division parts = division(a, power_of_ten(low));
    write_digits(parts.quotient, out, count - low);
    return write_digits(parts.remainder, out + count - low, low);
  }
  uint64_t rest[kLimbsWrittenDirectly];
  const uint64_t* limbs = a.data();
  for (Size size = a.size; size > 1; size -= rest[size - 1] == 0 ? 1 : 0) {
    count -= kWordDigits;
    write_word(divide_limbs(rest, limbs, size, word_power_of_ten(kWordDigits)), out + count, kWordDigits);
    limbs = rest;
  }
  write_word(limbs[0], out, count);
}

}  // namespace imugi::decimal
