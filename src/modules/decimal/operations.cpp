// The operations on objects, and the Context class that offers them.
#include "modules/decimal/operations.h"

#include "modules/decimal/text.h"

namespace imugi::decimal {

Result<Ref<>> run_unary(Thread& t, Context& context, Object& a, Unary operation) {
  Ref<Decimal> x = TRY(operand_of(t, a));
  Calculation calculation(t, context.settings);
  return conclude(calculation, context, (calculation.*operation)(x->value));
}

Result<Ref<>> run_binary(Thread& t, Context& context, Object& a, Object& b, Binary operation) {
  Ref<Decimal> x = TRY(operand_of(t, a)), y = TRY(operand_of(t, b));
  Calculation calculation(t, context.settings);
  return conclude(calculation, context, (calculation.*operation)(x->value, y->value));
}

Result<Ref<>> run_divmod(Thread& t, Context& context, Object& a, Object& b) {
  Ref<Decimal> x = TRY(operand_of(t, a)), y = TRY(operand_of(t, b));
  Calculation calculation(t, context.settings);
  auto parts = calculation.divide_whole(x->value, y->value);
  Ref<Decimal> quotient = TRY(conclude(calculation, context, std::move(parts.first)));
  return tuple_of(t, quotient, TRY(Decimal::make(t, std::move(parts.second))));
}

Result<Ref<>> run_power(Thread& t, Context& context, Object& a, Object& b, Object& modulus) {
  if (t.is_none(modulus)) return run_binary(t, context, a, b, &Calculation::power);
  Ref<Decimal> x = TRY(operand_of(t, a)), y = TRY(operand_of(t, b)), z = TRY(operand_of(t, modulus));
  Calculation calculation(t, context.settings);
  return conclude(calculation, context, calculation.power_modulo(x->value, y->value, z->value));
}

Result<Ref<>> run_fma(Thread& t, Context& context, Object& a, Object& b, Object& c) {
  Ref<Decimal> x = TRY(operand_of(t, a)), y = TRY(operand_of(t, b)), z = TRY(operand_of(t, c));
  Calculation calculation(t, context.settings);
  return conclude(calculation, context, calculation.fma(x->value, y->value, z->value));
}

Result<bool> is_normal(Thread& t, Context& context, Object& a) {
  Ref<Decimal> x = TRY(operand_of(t, a));
  return x->value.is_finite() && !x->value.is_zero() && x->value.adjusted() >= context.settings.min_exponent;
}

Result<bool> is_subnormal(Thread& t, Context& context, Object& a) {
  Ref<Decimal> x = TRY(operand_of(t, a));
  return x->value.is_finite() && !x->value.is_zero() && x->value.adjusted() < context.settings.min_exponent;
}

Result<bool> same_quantum(Thread& t, Context&, Object& a, Object& b) {
  Ref<Decimal> x = TRY(operand_of(t, a)), y = TRY(operand_of(t, b));
  if (x->value.is_nan()) return y->value.is_nan();
  return x->value.form == y->value.form && x->value.exponent == y->value.exponent;
}

Result<Ref<Str>> number_class(Thread& t, Context& context, Object& a) {
  Ref<Decimal> x = TRY(operand_of(t, a));
  const Number& value = x->value;
  if (value.is_nan()) return Str::make(t, value.is_signaling() ? "sNaN" : "NaN");
  const char* size = value.adjusted() < context.settings.min_exponent ? "Subnormal" : "Normal";
  return Str::format(t, "{}{}", value.negative ? '-' : '+',
                     value.is_infinite() ? "Infinity"
                     : value.is_zero()   ? "Zero"
                                         : size);
}

Result<Ref<Str>> engineering_text(Thread& t, Context& context, Object& a) {
  return number_text(t, TRY(operand_of(t, a))->value, context.settings.capitals, true);
}

namespace {

template <Unary kOperation>
Result<Ref<>> unary(Thread& t, Context& self, Object& a) {
  return run_unary(t, self, a, kOperation);
}

template <Binary kOperation>
Result<Ref<>> binary(Thread& t, Context& self, Object& a, Object& b) {
  return run_binary(t, self, a, b, kOperation);
}

template <auto kTest>
Result<bool> test(Thread& t, Context&, Object& a) {
  return (TRY(operand_of(t, a))->value.*kTest)();
}

Result<Ref<>> canonical(Thread& t, Context&, Object& a) {
  if (!is<Decimal>(a)) return t.raise(exc::TypeError, "argument must be a Decimal");
  return retain(a);
}

Result<bool> is_canonical(Thread& t, Context& self, Object& a) { return static_cast<bool>(TRY(canonical(t, self, a))); }
Result<Ref<>> copy_decimal(Thread& t, Context&, Object& a) { return operand_of(t, a); }

Result<Ref<Str>> scientific_text(Thread& t, Context& self, Object& a) {
  return number_text(t, TRY(operand_of(t, a))->value, self.settings.capitals);
}

int64_t tiny_exponent(Thread&, Context& self) { return self.settings.tiny_exponent(); }
int64_t top_exponent(Thread&, Context& self) { return self.settings.top_exponent(); }
void clear_flags(Thread&, Context& self) { self.flags->conditions = 0; }
void clear_traps(Thread&, Context& self) { self.traps->conditions = 0; }

using C = Calculation;

constexpr Method kMethods[] = {
    method<unary<&C::absolute>>("abs($self, x, /)"),
    method<unary<&C::apply>>("_apply($self, x, /)"),
    method<unary<&C::copy_abs>>("copy_abs($self, x, /)"),
    method<unary<&C::copy_negate>>("copy_negate($self, x, /)"),
    method<unary<&C::exp>>("exp($self, x, /)"),
    method<unary<&C::ln>>("ln($self, x, /)"),
    method<unary<&C::log10>>("log10($self, x, /)"),
    method<unary<&C::logb>>("logb($self, x, /)"),
    method<unary<&C::logical_invert>>("logical_invert($self, x, /)"),
    method<unary<&C::minus>>("minus($self, x, /)"),
    method<unary<&C::next_minus>>("next_minus($self, x, /)"),
    method<unary<&C::next_plus>>("next_plus($self, x, /)"),
    method<unary<&C::normalize>>("normalize($self, x, /)"),
    method<unary<&C::plus>>("plus($self, x, /)"),
    method<unary<&C::sqrt>>("sqrt($self, x, /)"),
    method<unary<&C::to_integral>>("to_integral($self, x, /)"),
    method<unary<&C::to_integral>>("to_integral_value($self, x, /)"),
    method<unary<&C::to_integral_exact>>("to_integral_exact($self, x, /)"),
    method<binary<&C::add>>("add($self, x, y, /)"),
    method<binary<&C::compare>>("compare($self, x, y, /)"),
    method<binary<&C::compare_signal>>("compare_signal($self, x, y, /)"),
    method<binary<&C::compare_total>>("compare_total($self, x, y, /)"),
    method<binary<&C::compare_total_magnitude>>("compare_total_mag($self, x, y, /)"),
    method<binary<&C::copy_sign>>("copy_sign($self, x, y, /)"),
    method<binary<&C::divide>>("divide($self, x, y, /)"),
    method<binary<&C::divide_int>>("divide_int($self, x, y, /)"),
    method<binary<&C::logical_and>>("logical_and($self, x, y, /)"),
    method<binary<&C::logical_or>>("logical_or($self, x, y, /)"),
    method<binary<&C::logical_xor>>("logical_xor($self, x, y, /)"),
    method<binary<&C::max>>("max($self, x, y, /)"),
    method<binary<&C::max_magnitude>>("max_mag($self, x, y, /)"),
    method<binary<&C::min>>("min($self, x, y, /)"),
    method<binary<&C::min_magnitude>>("min_mag($self, x, y, /)"),
    method<binary<&C::multiply>>("multiply($self, x, y, /)"),
    method<binary<&C::next_toward>>("next_toward($self, x, y, /)"),
    method<binary<&C::quantize>>("quantize($self, x, y, /)"),
    method<binary<&C::remainder>>("remainder($self, x, y, /)"),
    method<binary<&C::remainder_near>>("remainder_near($self, x, y, /)"),
    method<binary<&C::rotate>>("rotate($self, x, y, /)"),
    method<binary<&C::scaleb>>("scaleb($self, x, y, /)"),
    method<binary<&C::shift>>("shift($self, x, y, /)"),
    method<binary<&C::subtract>>("subtract($self, x, y, /)"),
    method<run_divmod>("divmod($self, x, y, /)"),
    method<run_power>("power($self, /, a, b, modulo=None)"),
    method<run_fma>("fma($self, x, y, z, /)"),
    method<test<&Number::is_finite>>("is_finite($self, x, /)"),
    method<test<&Number::is_infinite>>("is_infinite($self, x, /)"),
    method<test<&Number::is_nan>>("is_nan($self, x, /)"),
    method<test<&Number::is_quiet_nan>>("is_qnan($self, x, /)"),
    method<test<&Number::is_signaling>>("is_snan($self, x, /)"),
    method<test<&Number::is_signed>>("is_signed($self, x, /)"),
    method<test<&Number::is_zero>>("is_zero($self, x, /)"),
    method<is_canonical>("is_canonical($self, x, /)"),
    method<is_normal>("is_normal($self, x, /)"),
    method<is_subnormal>("is_subnormal($self, x, /)"),
    method<same_quantum>("same_quantum($self, x, y, /)"),
    method<number_class>("number_class($self, x, /)"),
    method<canonical>("canonical($self, x, /)"),
    method<copy_decimal>("copy_decimal($self, x, /)"),
    method<scientific_text>("to_sci_string($self, x, /)"),
    method<engineering_text>("to_eng_string($self, x, /)"),
    method<create_decimal>("create_decimal($self, num=?'0', /)", "Like Decimal(num), but rounded to this context."),
    method<create_decimal_from_float>("create_decimal_from_float($self, f, /)"),
    method<tiny_exponent>("Etiny($self, /)", "The lowest exponent of a subnormal number."),
    method<top_exponent>("Etop($self, /)", "The highest exponent of a number with all its digits."),
    method<radix>("radix($self, /)"),
    method<clear_flags>("clear_flags($self, /)"),
    method<clear_traps>("clear_traps($self, /)"),
    method<copy_context>("copy($self, /)"),
    method<copy_context>("__copy__($self, /)"),
    method<reduce_context>("__reduce__($self, /)"),
};

}  // namespace

constinit const TypeSpec Context::spec = {
    .name = "decimal.Context",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Context>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_context;
          s.init = initialize_context;
          s.repr = slot<context_repr>;
        },
    .methods = kMethods,
    .accessors = kContextAccessors,
    .doc =
        "Context(prec=None, rounding=None, Emin=None, Emax=None, capitals=None, clamp=None, flags=None, traps=None)"
        "\n--\n\n"
        "The precision, rounding and limits of decimal arithmetic. Flags record the signals that occurred, and traps\n"
        "say which of them raise. What is omitted comes from DefaultContext.\n\n"
        ">>> Context(prec=3, rounding=ROUND_DOWN).divide(2, 3)\nDecimal('0.666')\n",
};

}  // namespace imugi::decimal
