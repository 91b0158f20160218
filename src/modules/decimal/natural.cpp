#include "modules/decimal/natural.h"

#include <gmp.h>

#include <cmath>

#include "types/int/arithmetic.h"

namespace imugi::decimal {
namespace {

constexpr int kLimbBits = 64;

// Work at one precision asks for the same few powers of ten again and again.
struct RecentPowers {
  static constexpr int64_t kLargestKept = 100'000;
  struct Entry {
    int64_t count = 0;
    Natural power;
  };
  Entry entries[61];
};

void trim(Natural& a, int size) {
  while (size > 1 && a.limbs[size - 1] == 0) --size;
  a.size = size;
}

}  // namespace

uint64_t Natural::modulo(uint64_t divisor) const {
  if (is_word()) return word() % divisor;
  if (!large) return mpn_mod_1(limbs.data(), size, divisor);
  DoubleWord rest = 0;
  for (Size i = large->size; i-- > 0;) rest = (rest << Int::kDigitBits | large->digits[i]) % divisor;
  return static_cast<uint64_t>(rest);
}

int64_t Natural::bit_count() const {
  if (large) return static_cast<int64_t>(bit_length(*large));
  return kLimbBits * int64_t{size} - std::countl_zero(limbs[size - 1]);
}

bool Natural::bit(int64_t index) const {
  if (large) return (large->digits[index / Int::kDigitBits] >> index % Int::kDigitBits & 1) != 0;
  return (limbs[index / kLimbBits] >> index % kLimbBits & 1) != 0;
}

double Natural::log10() const {
  double top = 0;
  Size below = large ? large->size - 3 : 0;
  for (Size i = large ? large->size : size; i-- > below;) {
    top = large ? std::ldexp(top, Int::kDigitBits) + large->digits[i]
                : std::ldexp(top, kLimbBits) + static_cast<double>(limbs[i]);
  }
  return std::log10(top) + static_cast<double>(below * Int::kDigitBits) * std::log10(2.0);
}

int compare_wide(const Natural& a, const Natural& b) {
  if (a.size != b.size) return a.size - b.size;
  return a.large ? compare_ints(*a.large, *b.large) : mpn_cmp(a.limbs.data(), b.limbs.data(), a.size);
}

template <class Operation>
Natural Naturals::through_ints(const Natural& a, const Natural& b, Operation operation) {
  auto run = [&]() -> IntResult { return operation(t, *TRY(to_int(a)), *TRY(to_int(b))); };
  Ref<Int> result = failed_ ? nullptr : run().or_null();
  failed_ = !result;
  return result ? magnitude_of(*result) : Natural(1);
}

Natural Naturals::wide_sum(const Natural& a, const Natural& b) {
  int size = std::max(a.size, b.size);
  if (size >= kInlineLimbs) return through_ints(a, b, int_add);
  Natural result;
  result.limbs[size] = mpn_add_n(result.limbs.data(), a.limbs.data(), b.limbs.data(), size);
  trim(result, size + 1);
  return result;
}

Natural Naturals::wide_difference(const Natural& larger, const Natural& smaller) {
  if (larger.large) return through_ints(larger, smaller, int_subtract);
  Natural result;
  mpn_sub_n(result.limbs.data(), larger.limbs.data(), smaller.limbs.data(), larger.size);
  trim(result, larger.size);
  return result;
}

Natural Naturals::wide_product(const Natural& a, const Natural& b) {
  if (a.size < b.size) return wide_product(b, a);
  if (a.size + b.size > kInlineLimbs) return through_ints(a, b, int_multiply);
  Natural result;
  if (b.is_word()) {
    result.limbs[a.size] = mpn_mul_1(result.limbs.data(), a.limbs.data(), a.size, b.word());
  } else {
    mpn_mul(result.limbs.data(), a.limbs.data(), a.size, b.limbs.data(), b.size);
  }
  trim(result, a.size + b.size);
  return result;
}

Division Naturals::wide_division(const Natural& a, const Natural& b) {
  Division result;
  if (failed_) return result;
  if (a.size < b.size) {
    result.remainder = Natural(a);
  } else if (a.large) {
    result.quotient = through_ints(a, b, [&](Thread& thread, Int& dividend, Int& divisor) -> IntResult {
      IntDivision parts = TRY(int_divmod(thread, dividend, divisor));
      result.remainder = magnitude_of(*parts.remainder);
      return std::move(parts.quotient);
    });
  } else {
    mpn_tdiv_qr(result.quotient.limbs.data(), result.remainder.limbs.data(), 0, a.limbs.data(), a.size, b.limbs.data(),
                b.size);
    trim(result.quotient, a.size - b.size + 1);
    trim(result.remainder, b.size);
  }
  return result;
}

int64_t Naturals::wide_digit_count(const Natural& a) {
  if (!a.large) {
    int64_t estimate = a.bit_count() * 1233 >> 12;
    return estimate + (mpn_cmp(a.limbs.data(), kPowersOfTen[estimate].data(), kInlineLimbs) >= 0 ? 1 : 0);
  }
  // The logarithm settles it, except very near a power of ten.
  double logarithm = a.log10();
  int64_t nearest = std::llround(logarithm);
  if (std::abs(logarithm - static_cast<double>(nearest)) > 1e-4) return static_cast<int64_t>(logarithm) + 1;
  return nearest + (compare_wide(a, power_of_ten(nearest)) >= 0 ? 1 : 0);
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
  result.size = static_cast<int>(count * 3402 >> 16) + 1;  // log2(10) / 64 is just under 3402 / 65536.
  return result;
}

bool Naturals::can_hold(double digits) {
  if (digits > kMostDigits && !std::exchange(failed_, true)) (void)t.raise_no_memory();
  return !failed_;
}

Natural Naturals::power(uint64_t base, int64_t exponent) {
  if (!can_hold(static_cast<double>(exponent) * std::log10(base))) return 1;
  return through_ints(base, 0, [&](Thread& thread, Int& number, Int&) { return int_power(thread, number, exponent); });
}

Natural Naturals::modular_power(const Natural& base, const Natural& exponent, const Natural& modulus) {
  return through_ints(base, exponent, [&](Thread& thread, Int& a, Int& b) -> IntResult {
    return int_modular_power(thread, a, b, *TRY(to_int(modulus)));
  });
}

Natural Naturals::square_root(const Natural& a) {
  if (a.large) return through_ints(a, 0, [](Thread& thread, Int& n, Int&) { return int_square_root(thread, n); });
  Natural root;
  if (!a.is_zero()) mpn_sqrtrem(root.limbs.data(), nullptr, a.limbs.data(), a.size);
  trim(root, kInlineLimbs);
  return root;
}

Natural Naturals::magnitude_of(Int& value) {
  if (value.is_word()) return static_cast<uint64_t>(std::abs(value.word_value()));
  Natural result;
  if (bit_length(value) > size_t{kLimbBits} * kInlineLimbs) {
    if (!failed_) result.large = (value.is_negative() ? int_negate(t, value) : Int::exact(t, value)).or_null();
    failed_ = !result.large;
    if (result.large) result.size = Natural::kLarge;
    return result;
  }
  for (Size i = 0; i < value.digit_count(); ++i) {
    Size limb = i * Int::kDigitBits / kLimbBits;
    DoubleWord bits = DoubleWord{value.digits[i]} << (i * Int::kDigitBits % kLimbBits);
    result.limbs[limb] |= static_cast<uint64_t>(bits);
    if (limb + 1 < kInlineLimbs) result.limbs[limb + 1] |= static_cast<uint64_t>(bits >> kLimbBits);
  }
  trim(result, kInlineLimbs);
  return result;
}

Result<Ref<Int>> Naturals::to_int(const Natural& a, bool negative) {
  TRY(check());
  if (a.large) return negative ? int_negate(t, *a.large) : IntResult(retain(a.large));
  int count = (a.size * kLimbBits + Int::kDigitBits - 1) / Int::kDigitBits;
  return build_int(t, count, negative, [&](uint32_t* digits) {
    for (int i = 0; i < count; ++i) {
      int limb = i * Int::kDigitBits / kLimbBits;
      DoubleWord bits = DoubleWord{limb + 1 < kInlineLimbs ? a.limbs[limb + 1] : 0} << kLimbBits | a.limbs[limb];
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
  if (a.is_word() || failed_) {
    for (uint64_t rest = a.word(); count > 0; rest /= 10) out[--count] = static_cast<char>('0' + rest % 10);
    return;
  }
  int64_t low = a.large ? count / 2 : kWordDigits;
  Division parts = division(a, power_of_ten(low));
  write_digits(parts.quotient, out, count - low);
  write_digits(parts.remainder, out + count - low, low);
}

}  // namespace imugi::decimal
