// Decimals from and to Python's other values, and hashing and comparison, which must agree with them.
#include <cmath>

#include "base/float_text.h"
#include "base/hash.h"
#include "modules/decimal/decimal.h"
#include "modules/decimal/text.h"
#include "types/int/arithmetic.h"

namespace imugi::decimal {
namespace {

// -1 unless it is an int from 0 to `highest`.
int64_t small_int(Object& value, int64_t highest) {
  int64_t number = is<Int>(value) ? value.as<Int>().to_int64().value_or(-1) : -1;
  return number >= 0 && number <= highest ? number : -1;
}

bool is_tuple_or_list(Object& value) { return is<Tuple>(value) || is<List>(value); }

Result<Number> number_of_triple(Calculation& calculation, Object& value) {
  Thread& t = calculation.t;
  Ref<Tuple> parts = TRY(Tuple::from_iterable(t, value));
  if (parts->size != 3) return t.raise(exc::ValueError, "argument must be a sequence of length 3");
  int64_t sign = small_int((*parts)[0], 1), exponent = 0;
  if (sign < 0) return t.raise(exc::ValueError, "sign must be an integer with the value 0 or 1");
  Form form = Form::Finite;
  if (auto* letter = cast_if<Str>((*parts)[2])) {
    form = letter->equals("F")   ? Form::Infinite
           : letter->equals("n") ? Form::QuietNan
           : letter->equals("N") ? Form::SignalingNan
                                 : form;
    if (form == Form::Finite)
      return t.raise(exc::ValueError, "string argument in the third position must be 'F', 'n' or 'N'");
  } else {
    if (!is<Int>((*parts)[2])) return t.raise(exc::ValueError, "exponent must be an integer");
    exponent = std::clamp(TRY(to_int64(t, (*parts)[2])), -kWildExponent, kWildExponent);
  }
  constexpr const char* kBadDigits = "coefficient must be a tuple of digits";
  if (!is_tuple_or_list((*parts)[1])) return t.raise(exc::ValueError, kBadDigits);
  Ref<Tuple> digits = TRY(Tuple::from_iterable(t, (*parts)[1]));
  DigitBuffer buffer;
  char* text = TRY(buffer.take(t, digits->size));
  for (Size i = 0; i < digits->size; ++i) {
    int64_t digit = small_int((*digits)[i], 9);
    if (digit < 0) return t.raise(exc::ValueError, kBadDigits);
    text[i] = static_cast<char>('0' + digit);
  }
  if (form == Form::Infinite) return Number::special(form, sign == 1);
  Number result = calculation.number(sign == 1, calculation.read_digits({text, text + digits->size}), exponent);
  result.form = form;
  return result;
}

// Exact, though its exponent may be out of range.
Result<Number> number_of(Calculation& calculation, Context& context, Object* value, bool lenient) {
  if (value == nullptr) return Number();
  if (is<Str>(*value)) return parse_number(calculation, value->as<Str>(), lenient);
  if (is<Int>(*value)) return calculation.number(value->as<Int>());
  if (is<Decimal>(*value)) return value->as<Decimal>().value;
  if (is_tuple_or_list(*value)) return number_of_triple(calculation, *value);
  if (!is<Float>(*value)) return refuse_conversion(calculation.t, *value);
  TRY(signal(calculation.t, context, kFloatOperation));
  return calculation.exact_double(value->as<Float>().value);
}

Result<Ref<Decimal>> decimal_of_real(Thread& t, Object& value) {
  if (is<Int>(value)) return decimal_of_int(t, value.as<Int>());
  if (!is<Float>(value)) return t.raise(exc::TypeError, "argument must be int or float");
  Calculation calculation(t, kWidestSettings);
  Number number = calculation.exact_double(value.as<Float>().value);
  TRY(calculation.check());
  return Decimal::make(t, std::move(number));
}

Result<void> require_finite(Thread& t, const Number& value, const char* target) {
  if (value.is_nan()) return t.raise(exc::ValueError, "cannot convert NaN to {}", target);
  if (value.is_infinite()) return t.raise(exc::OverflowError, "cannot convert Infinity to {}", target);
  return {};
}

uint64_t hash_product(uint64_t a, uint64_t b) {
  DoubleWord product = DoubleWord{a} * b;
  uint64_t folded = static_cast<uint64_t>(product & kHashModulus) + static_cast<uint64_t>(product >> kHashBits);
  return folded >= kHashModulus ? folded - kHashModulus : folded;
}

Result<Ref<>> compare_numbers(Thread& t, const Number& a, const Number& b, CompareOp op) {
  if (a.is_nan() || b.is_nan()) [[unlikely]] {
    if (a.is_signaling() || b.is_signaling() || (op != CompareOp::Equal && op != CompareOp::NotEqual)) {
      TRY(signal(t, *TRY(current_context(t)), kInvalidOperation));
    }
    return t.boolean(op == CompareOp::NotEqual);
  }
  Calculation calculation(t, kWidestSettings);
  int sign = calculation.order(a, b);
  TRY(calculation.check());
  return t.boolean(satisfies(sign, 0, op));
}

Result<Ref<>> compare_with_others(Thread& t, const Number& self, Object& other, CompareOp op) {
  bool is_equality = op == CompareOp::Equal || op == CompareOp::NotEqual;
  Calculation calculation(t, kWidestSettings);
  Number left = self, right;
  if (is<Float>(other) || (is<Complex>(other) && is_equality && other.as<Complex>().imag == 0)) {
    Ref<Context> context = TRY(current_context(t));
    context->flags->conditions |= kFloatOperation;
    if (!is_equality) TRY(signal(t, *context, kFloatOperation));
    right = calculation.exact_double(is<Float>(other) ? other.as<Float>().value : other.as<Complex>().real);
  } else if (TRY(is_instance(t, other, *t.state<State>().rational))) {
    right = calculation.number(*TRY(to_index(t, *TRY(get_attribute(t, other, "numerator")))));
    TRY(calculation.check());
    Ref<Int> denominator = TRY(to_index(t, *TRY(get_attribute(t, other, "denominator"))));
    if (self.is_finite()) {
      left = calculation.number(self.negative != denominator->is_negative(),
                                calculation.product(self.coefficient, calculation.magnitude_of(*denominator)),
                                self.exponent);
    }
  } else {
    return t.not_implemented();
  }
  TRY(calculation.check());
  return compare_numbers(t, left, right, op);
}

}  // namespace

Failure refuse_conversion(Thread& t, Object& value) {
  return t.raise(exc::TypeError, "conversion from {} to Decimal is not supported", *value.type);
}

Result<Ref<Decimal>> decimal_of_int(Thread& t, Int& value) {
  Calculation calculation(t, kWidestSettings);
  Number number = value.is_word() ? calculation.integer(value.word_value()) : calculation.number(value);
  TRY(calculation.check());
  return Decimal::make(t, std::move(number));
}

Result<Ref<>> construct_decimal(Thread& t, Type& type, Object* value, Object& context_or_none) {
  Ref<Context> context = TRY(chosen_context(t, context_or_none));
  bool is_base = type.spec == &Decimal::spec;
  if (is_base && value != nullptr && is_exact<Decimal>(*value)) return retain(value);
  Calculation calculation(t, kWidestSettings);
  Number number = TRY(number_of(calculation, *context, value, true));
  if (number.exponent < kMinTinyExponent || number.adjusted() > kMaxExponent) number = calculation.invalid();
  Ref<Decimal> exact = TRY(conclude(calculation, *context, std::move(number)));
  if (is_base) return exact;
  Ref<Decimal> self = TRY(allocate<Decimal>(t, type));
  self->value = std::move(exact->value);
  return self;
}

Result<Ref<>> decimal_from_float(Thread& t, Type& type, Object& value) {
  Ref<Decimal> exact = TRY(decimal_of_real(t, value));
  if (type.spec == &Decimal::spec) return exact;
  return call(t, type, exact);
}

Result<Ref<Decimal>> create_decimal(Thread& t, Context& context, Object* value) {
  Calculation calculation(t, context.settings);
  Number number = TRY(number_of(calculation, context, value, false));
  if (number.is_nan() && !number.coefficient.is_zero() && number.digits > context.settings.payload_digits()) {
    number = calculation.invalid(kConversionSyntax);
  }
  return conclude(calculation, context, calculation.apply(number));
}

Result<Ref<Decimal>> create_decimal_from_float(Thread& t, Context& context, Object& value) {
  return create_decimal(t, context, TRY(decimal_of_real(t, value)).get());
}

Result<Ref<Int>> decimal_to_int(Thread& t, const Number& value, Rounding rounding) {
  TRY(require_finite(t, value, "integer"));
  Calculation calculation(t, {.rounding = rounding});
  Number whole = value;
  calculation.rescale(whole, 0);
  return calculation.to_int(whole.coefficient, whole.negative);
}

Result<double> decimal_to_double(Thread& t, Decimal& self) {
  const Number& value = self.value;
  if (value.is_signaling()) return t.raise(exc::ValueError, "cannot convert signaling NaN to float");
  double sign = value.negative ? -1 : 1;
  if (!value.is_finite()) return std::copysign(value.is_nan() ? NAN : INFINITY, sign);
  if (value.digits <= std::numeric_limits<double>::digits10 && std::abs(value.exponent) <= kWordDigits) {
    // Both are exact as doubles, so one operation rounds correctly.
    double digits = sign * static_cast<double>(value.coefficient.word());
    auto scale = static_cast<double>(word_power_of_ten(std::abs(value.exponent)));
    return value.exponent < 0 ? digits / scale : digits * scale;
  }
  return *parse_float(TRY(number_text(t, value, false))->ascii());
}

Result<Ref<>> decimal_to_tuple(Thread& t, Decimal& self) {
  const Number& value = self.value;
  DigitBuffer buffer;
  std::string_view text = value.is_nan() && value.coefficient.is_zero() ? "" : TRY(buffer.digits_of(t, value));
  Ref<Tuple> digits = TRY(Tuple::make(t, std::ssize(text)));
  for (Size i = 0; i < digits->size; ++i) digits->init(i, retain(Int::cached(t, text[i] - '0')));
  const char* letter = value.is_infinite() ? "F" : value.is_signaling() ? "N" : "n";
  Ref<> exponent = TRY(value.is_finite() ? to_object(t, value.exponent) : to_object(t, std::string_view(letter)));
  return call(t, *t.state<State>().decimal_tuple, int{value.negative}, digits, exponent);
}

Result<Ref<Tuple>> decimal_to_ratio(Thread& t, Decimal& self) {
  const Number& value = self.value;
  TRY(require_finite(t, value, "integer ratio"));
  Naturals naturals(t);
  Ref<Int> numerator = TRY(naturals.to_int(naturals.scaled(value.coefficient, value.exponent), value.negative));
  if (value.exponent >= 0 || value.is_zero()) return tuple_of(t, numerator, 1);
  Ref<Int> denominator = TRY(naturals.to_int(naturals.power_of_ten(-value.exponent)));
  Ref<Int> common = TRY(int_gcd(t, *numerator, *denominator));
  numerator = TRY(int_floor_divide(t, *numerator, *common));
  return tuple_of(t, numerator, TRY(int_floor_divide(t, *denominator, *common)));
}

Result<Hash> hash_decimal(Thread& t, Decimal& self) {
  if (self.cached_hash != -1) return self.cached_hash;
  const Number& value = self.value;
  if (value.is_signaling()) return t.raise(exc::TypeError, "Cannot hash a signaling NaN value");
  if (value.is_nan()) return identity_hash(t, self);
  constexpr uint64_t kOneTenth = (9 * DoubleWord{kHashModulus} + 1) / 10;  // Modulo kHashModulus.
  uint64_t bits = value.is_infinite() ? kHashInfinity : value.coefficient.modulo(kHashModulus);
  uint64_t factor = value.exponent < 0 ? kOneTenth : 10;
  for (int64_t rest = std::abs(value.exponent); rest > 0; rest >>= 1, factor = hash_product(factor, factor)) {
    if ((rest & 1) != 0) bits = hash_product(bits, factor);
  }
  return self.cached_hash = finish_hash(value.negative ? -bits : bits);
}

Result<Ref<>> compare_decimal(Thread& t, Decimal& self, Object& other, CompareOp op) {
  if (!is_operand(other)) return compare_with_others(t, self.value, other, op);
  return compare_numbers(t, self.value, TRY(operand_of(t, other))->value, op);
}

}  // namespace imugi::decimal
