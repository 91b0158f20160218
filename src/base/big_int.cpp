#include "base/big_int.h"

#include <algorithm>

namespace imugi {

using digits::Digit;
using LimbBuffer = std::vector<digits::Limb>;

template <class Fill>
BigInt BigInt::build(size_t room, bool negative, Fill fill) {
  BigInt result;
  result.digits_.resize(room);
  result.digits_.resize(fill(result.digits_.data()));
  result.negative_ = negative && !result.is_zero();
  return result;
}

BigInt::BigInt(int64_t value) {
  uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  *this = build(3, value < 0, [&](Digit* out) { return digits::from_uint64(out, magnitude); });
}

BigInt::BigInt(digits::View magnitude, bool negative)
    : digits_(magnitude.begin(), magnitude.end()), negative_(negative && !magnitude.empty()) {}

BigInt BigInt::parse(std::string_view text, int base) {
  LimbBuffer scratch(digits::from_text_scratch(text.size(), base));
  return build(digits::parsed_size(text.size(), base), false,
               [&](Digit* out) { return digits::from_text(out, text, base, scratch.data()); });
}

std::optional<int64_t> BigInt::to_int64() const {
  auto word = digits::to_uint64(digits_);
  if (!word || *word - negative_ > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(negative_ ? -*word : *word);
}

std::optional<double> BigInt::to_double() const {
  auto value = digits::to_double(digits_);
  return value && negative_ ? -*value : value;
}

std::string BigInt::to_string(int base) const {
  LimbBuffer scratch(digits::to_text_scratch(digits_));
  std::string text(digits::text_size(digits_, base), '\0');
  text.resize(digits::to_text(text.data(), digits_, base, scratch.data()));
  return negative_ ? '-' + text : text;
}

std::strong_ordering BigInt::operator<=>(const BigInt& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  int order = digits::compare(digits_, other.digits_);
  return (negative_ ? -order : order) <=> 0;
}

BigInt BigInt::operator+(const BigInt& other) const {
  if (digits::compare(digits_, other.digits_) < 0) return other + *this;
  auto combine = negative_ == other.negative_ ? digits::add : digits::subtract;
  return build(digits_.size() + 1, negative_, [&](Digit* out) { return combine(out, digits_, other.digits_); });
}

BigInt BigInt::operator*(const BigInt& other) const {
  LimbBuffer scratch(digits::multiply_scratch(digits_, other.digits_));
  return build(digits_.size() + other.digits_.size(), negative_ != other.negative_,
               [&](Digit* out) { return digits::multiply(out, digits_, other.digits_, scratch.data()); });
}

BigInt BigInt::operator<<(size_t count) const {
  if (is_zero()) return {};
  return build(digits_.size() + count / digits::kBits + 1, negative_,
               [&](Digit* out) { return digits::shift_left(out, digits_, count); });
}

BigInt BigInt::operator>>(size_t count) const {
  return build(digits_.size() + 1, negative_,
               [&](Digit* out) { return digits::shift_right(out, digits_, count, negative_); });
}

BigInt BigInt::bitwise(digits::BitOperation operation, const BigInt& other) const {
  std::vector<Digit> out(std::max(digits_.size(), other.digits_.size()) + 1);
  auto result = digits::bitwise(out.data(), operation, {digits_, negative_}, {other.digits_, other.negative_});
  return {result.magnitude, result.negative};
}

BigInt BigInt::power(uint64_t exponent) const {
  size_t room = digits::power_size(digits_, exponent).value();
  LimbBuffer scratch(digits::power_scratch(room));
  return build(room, negative_ && exponent % 2 == 1,
               [&](Digit* out) { return digits::power(out, digits_, exponent, scratch.data()); });
}

BigInt BigInt::floor_divide(const BigInt& divisor) const {
  bool negative = negative_ != divisor.negative_;
  if (digits_.size() < divisor.digits_.size()) return negative && !is_zero() ? -1 : 0;
  LimbBuffer scratch(digits::divide_scratch(digits_, divisor.digits_));
  std::vector<Digit> remainder(divisor.digits_.size());
  return build(digits_.size() + 1, negative, [&](Digit* out) {
    auto sizes = digits::divide(out, remainder.data(), digits_, divisor.digits_, scratch.data());
    return digits::multiply_add(out, {out, sizes.quotient}, 1, negative && sizes.remainder != 0);
  });
}

std::optional<double> BigInt::true_divide(const BigInt& divisor) const {
  LimbBuffer scratch(digits::true_divide_scratch(digits_, divisor.digits_));
  auto value = digits::true_divide(digits_, divisor.digits_, scratch.data());
  return value && negative_ != divisor.negative_ ? -*value : value;
}

}  // namespace imugi
