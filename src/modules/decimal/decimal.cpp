// The Decimal class: its operators and methods.
#include "modules/decimal/operations.h"
#include "modules/decimal/text.h"

namespace imugi::decimal {
namespace {

using C = Calculation;

template <Unary kOperation>
Result<Ref<>> unary_operator(Thread& t, Object& self) {
  return run_unary(t, *TRY(current_context(t)), self, kOperation);
}

template <Binary kOperation>
Result<Ref<>> binary_operator(Thread& t, Object& a, Object& b) {
  if (!is_operand(a) || !is_operand(b)) return t.not_implemented();
  return run_binary(t, *TRY(current_context(t)), a, b, kOperation);
}

Result<Ref<>> divmod_operator(Thread& t, Object& a, Object& b) {
  if (!is_operand(a) || !is_operand(b)) return t.not_implemented();
  return run_divmod(t, *TRY(current_context(t)), a, b);
}

Result<Ref<>> power_operator(Thread& t, Object& a, Object& b, Object& modulus) {
  if (!is_operand(a) || !is_operand(b) || !(t.is_none(modulus) || is_operand(modulus))) return t.not_implemented();
  return run_power(t, *TRY(current_context(t)), a, b, modulus);
}

template <Unary kOperation>
Result<Ref<>> unary(Thread& t, Decimal& self, Object& context) {
  return run_unary(t, *TRY(chosen_context(t, context)), self, kOperation);
}

template <Binary kOperation>
Result<Ref<>> binary(Thread& t, Decimal& self, Object& other, Object& context) {
  return run_binary(t, *TRY(chosen_context(t, context)), self, other, kOperation);
}

template <auto kQuestion>
Result<Ref<>> ask(Thread& t, Decimal& self, Object& context) {
  return to_object(t, kQuestion(t, *TRY(chosen_context(t, context)), self));
}

template <auto kTest>
bool test(Thread&, Decimal& self) {
  return (self.value.*kTest)();
}

Result<Ref<>> fma(Thread& t, Decimal& self, Object& other, Object& third, Object& context) {
  return run_fma(t, *TRY(chosen_context(t, context)), self, other, third);
}

Result<bool> has_same_quantum(Thread& t, Decimal& self, Object& other, Object& context) {
  return same_quantum(t, *TRY(chosen_context(t, context)), self, other);
}

Result<Ref<>> quantize(Thread& t, Decimal& self, Object& exponent, Object& rounding, Object& context_or_none) {
  Ref<Context> context = TRY(chosen_context(t, context_or_none));
  Calculation calculation(t, context->settings);
  if (!t.is_none(rounding)) calculation.settings.rounding = TRY(rounding_of(t, rounding));
  return conclude(calculation, *context, calculation.quantize(self.value, TRY(operand_of(t, exponent))->value));
}

template <Unary kOperation>
Result<Ref<>> to_integral(Thread& t, Decimal& self, Object& rounding, Object& context_or_none) {
  Ref<Context> context = TRY(chosen_context(t, context_or_none));
  Calculation calculation(t, context->settings);
  if (!t.is_none(rounding)) calculation.settings.rounding = TRY(rounding_of(t, rounding));
  return conclude(calculation, *context, (calculation.*kOperation)(self.value));
}

template <Rounding kRounding>
Result<Ref<Int>> to_int(Thread& t, Decimal& self) {
  return decimal_to_int(t, self.value, kRounding);
}

Result<Ref<>> round(Thread& t, Decimal& self, Object* places) {
  if (places == nullptr) return to_int<Rounding::HalfEven>(t, self);
  if (!is<Int>(*places)) return t.raise(exc::TypeError, "optional arg must be an integer");
  Number unit = {.exponent = -std::clamp(TRY(to_int64(t, *places)), -kWildExponent, kWildExponent)};
  Ref<Context> context = TRY(current_context(t));
  Calculation calculation(t, context->settings);
  return conclude(calculation, *context, calculation.quantize(self.value, unit));
}

Result<Ref<Str>> decimal_str(Thread& t, Decimal& self) {
  return number_text(t, self.value, TRY(current_context(t))->settings.capitals);
}

Result<Ref<Str>> decimal_repr(Thread& t, Decimal& self) {
  return Str::format(t, "Decimal('{}')", *TRY(decimal_str(t, self)));
}

Result<Ref<Str>> format(Thread& t, Decimal& self, Object& specification, Object* conventions) {
  if (!is<Str>(specification)) return t.raise(exc::TypeError, "format arg must be str");
  if (conventions != nullptr && !is<Dict>(*conventions))
    return t.raise(exc::TypeError, "optional argument must be a dict");
  return format_number(t, self.value, specification.as<Str>(), TRY(current_context(t))->settings,
                       static_cast<Dict*>(conventions));
}

Result<Ref<>> reduce(Thread& t, Decimal& self) {
  return tuple_of(t, *self.type, TRY(tuple_of(t, TRY(decimal_str(t, self)))));
}
Result<Ref<>> to_complex(Thread& t, Decimal& self) { return Complex::make(t, TRY(decimal_to_double(t, self)), 0); }
Result<Ref<>> imaginary_part(Thread& t, Decimal&) { return Decimal::make(t, {}); }
Result<Ref<>> deep_copy(Thread&, Decimal& self, Object&) { return retain(self); }
Result<bool> is_nonzero(Thread&, Decimal& self) { return !self.value.is_zero(); }
int64_t adjusted(Thread&, Decimal& self) { return self.value.is_finite() ? self.value.adjusted() : 0; }

Size size_of(Thread&, Decimal& self) {
  const Ref<Bytes>& large = self.value.coefficient.large;
  return self.type->basic_size + (large ? Size{sizeof(Bytes)} + large->size : 0);
}

constexpr Method kMethods[] = {
    method<unary<&C::exp>>("exp($self, /, context=None)", "e to this power, correctly rounded."),
    method<unary<&C::ln>>("ln($self, /, context=None)", "The natural logarithm, correctly rounded."),
    method<unary<&C::log10>>("log10($self, /, context=None)", "The logarithm to base ten, correctly rounded."),
    method<unary<&C::logb>>("logb($self, /, context=None)", "The exponent of the leading digit, as a Decimal."),
    method<unary<&C::logical_invert>>("logical_invert($self, /, context=None)"),
    method<unary<&C::next_minus>>("next_minus($self, /, context=None)"),
    method<unary<&C::next_plus>>("next_plus($self, /, context=None)"),
    method<unary<&C::normalize>>("normalize($self, /, context=None)", "The rounded value without trailing zeros."),
    method<unary<&C::sqrt>>("sqrt($self, /, context=None)", "The square root, correctly rounded."),
    method<unary_operator<&C::copy_abs>>("copy_abs($self, /)"),
    method<unary_operator<&C::copy_negate>>("copy_negate($self, /)"),
    method<binary<&C::compare>>("compare($self, /, other, context=None)"),
    method<binary<&C::compare_signal>>("compare_signal($self, /, other, context=None)"),
    method<binary<&C::compare_total>>("compare_total($self, /, other, context=None)",
                                      "-1, 0 or 1, in an order that also ranks NaNs and the spellings of one value.\n\n"
                                      ">>> Decimal('2.50').compare_total(Decimal('2.5'))\nDecimal('-1')\n"),
    method<binary<&C::compare_total_magnitude>>("compare_total_mag($self, /, other, context=None)"),
    method<binary<&C::copy_sign>>("copy_sign($self, /, other, context=None)",
                                  "This number with the other's sign, unrounded.\n\n"
                                  ">>> Decimal('0.75').copy_sign(-4)\nDecimal('-0.75')\n"),
    method<binary<&C::logical_and>>("logical_and($self, /, other, context=None)"),
    method<binary<&C::logical_or>>("logical_or($self, /, other, context=None)"),
    method<binary<&C::logical_xor>>("logical_xor($self, /, other, context=None)"),
    method<binary<&C::max>>("max($self, /, other, context=None)"),
    method<binary<&C::max_magnitude>>("max_mag($self, /, other, context=None)"),
    method<binary<&C::min>>("min($self, /, other, context=None)"),
    method<binary<&C::min_magnitude>>("min_mag($self, /, other, context=None)"),
    method<binary<&C::next_toward>>("next_toward($self, /, other, context=None)"),
    method<binary<&C::remainder_near>>("remainder_near($self, /, other, context=None)"),
    method<binary<&C::rotate>>("rotate($self, /, other, context=None)"),
    method<binary<&C::scaleb>>("scaleb($self, /, other, context=None)", "This number times ten to the other."),
    method<binary<&C::shift>>("shift($self, /, other, context=None)"),
    method<fma>("fma($self, /, other, third, context=None)",
                "self * other + third, rounded only once.\n\n>>> Decimal('1.5').fma(4, 1)\nDecimal('7.0')\n"),
    method<quantize>("quantize($self, /, exp, rounding=None, context=None)",
                     "This number rounded to as many places as exp has.\n\n"
                     ">>> Decimal('2.675').quantize(Decimal('0.01'), ROUND_HALF_UP)\nDecimal('2.68')\n"),
    method<to_integral<&C::to_integral>>("to_integral($self, /, rounding=None, context=None)"),
    method<to_integral<&C::to_integral>>("to_integral_value($self, /, rounding=None, context=None)"),
    method<to_integral<&C::to_integral_exact>>("to_integral_exact($self, /, rounding=None, context=None)"),
    method<test<&Number::is_canonical>>("is_canonical($self, /)"),
    method<test<&Number::is_finite>>("is_finite($self, /)"),
    method<test<&Number::is_infinite>>("is_infinite($self, /)"),
    method<test<&Number::is_nan>>("is_nan($self, /)"),
    method<test<&Number::is_quiet_nan>>("is_qnan($self, /)"),
    method<test<&Number::is_signaling>>("is_snan($self, /)"),
    method<test<&Number::is_signed>>("is_signed($self, /)"),
    method<test<&Number::is_zero>>("is_zero($self, /)"),
    method<ask<is_normal>>("is_normal($self, /, context=None)"),
    method<ask<is_subnormal>>("is_subnormal($self, /, context=None)"),
    method<ask<number_class>>("number_class($self, /, context=None)"),
    method<ask<engineering_text>>("to_eng_string($self, /, context=None)"),
    method<has_same_quantum>("same_quantum($self, /, other, context=None)"),
    method<adjusted>("adjusted($self, /)", "The exponent of the leading digit."),
    method<return_self>("canonical($self, /)"),
    method<return_self>("conjugate($self, /)"),
    method<radix>("radix($self, /)"),
    class_method<decimal_from_float>("from_float($type, f, /)", "The exact value of a float or an int."),
    method<decimal_to_tuple>("as_tuple($self, /)"),
    method<decimal_to_ratio>("as_integer_ratio($self, /)"),
    method<return_self>("__copy__($self, /)"),
    method<deep_copy>("__deepcopy__($self, memo, /)"),
    method<format>("__format__($self, format_spec, override=?, /)"),
    method<reduce>("__reduce__($self, /)"),
    method<round>("__round__($self, ndigits=?, /)"),
    method<to_int<Rounding::Ceiling>>("__ceil__($self, /)"),
    method<to_int<Rounding::Floor>>("__floor__($self, /)"),
    method<to_int<Rounding::Down>>("__trunc__($self, /)"),
    method<to_complex>("__complex__($self, /)"),
    method<size_of>("__sizeof__($self, /)"),
};

constexpr Accessor kAccessors[] = {getter<return_self>("real"), getter<imaginary_part>("imag")};

}  // namespace

constinit const TypeSpec Decimal::spec = {
    .name = "decimal.Decimal",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Decimal>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<construct_decimal, "Decimal(value=?, context=None)">;
          s.repr = slot<decimal_repr>;
          s.str = slot<decimal_str>;
          s.hash = slot<hash_decimal>;
          s.compare = slot<compare_decimal>;
          s.truth = slot<is_nonzero>;
          s[BinaryOp::Add] = binary_operator<&C::add>;
          s[BinaryOp::Subtract] = binary_operator<&C::subtract>;
          s[BinaryOp::Multiply] = binary_operator<&C::multiply>;
          s[BinaryOp::TrueDivide] = binary_operator<&C::divide>;
          s[BinaryOp::FloorDivide] = binary_operator<&C::divide_int>;
          s[BinaryOp::Remainder] = binary_operator<&C::remainder>;
          s.divmod = divmod_operator;
          s.power = power_operator;
          s.negative = unary_operator<&C::minus>;
          s.positive = unary_operator<&C::plus>;
          s.absolute = unary_operator<&C::absolute>;
          s.to_int = slot<to_int<Rounding::Down>>;
          s.to_float = slot<decimal_to_double>;
        },
    .methods = kMethods,
    .accessors = kAccessors,
    .doc =
        "Decimal(value='0', context=None)\n--\n\n"
        "The exact value of a string, an int, a float or a (sign, digits, exponent) tuple.\n"
        "The context decides only whether a bad value raises or gives NaN.",
};

}  // namespace imugi::decimal
