// decimal.Decimal, and its conversions from and to Python's other values.
#pragma once

#include "modules/decimal/context.h"

namespace imugi::decimal {

struct Decimal : Object {
  static const TypeSpec spec;
  Number value;
  Hash cached_hash = -1;

  static Result<Ref<Decimal>> make(Thread& t, Number&& value) {
    Ref<Decimal> self = TRY(allocate_leaf<Decimal>(t, t.type(spec)));
    new (&self->value) Number(std::move(value));
    self->cached_hash = -1;
    return self;
  }
  static void destroy_exact(Object* object) {
    object->as<Decimal>().value.~Number();
    Heap::free(object);
  }
};

// Ends a calculation: reports its failure or its conditions, and gives its result as an object.
inline Result<Ref<Decimal>> conclude(Calculation& calculation, Context& context, Number&& result) {
  TRY(calculation.check());
  if (calculation.status != 0) TRY(signal(calculation.t, context, calculation.status));
  return Decimal::make(calculation.t, std::move(result));
}

// conversions.cpp
Result<Ref<Decimal>> decimal_of_int(Thread& t, Int& value);
Result<Ref<>> construct_decimal(Thread& t, Type& type, Object* value, Object& context);
Result<Ref<>> decimal_from_float(Thread& t, Type& type, Object& value);
Result<Ref<Decimal>> create_decimal(Thread& t, Context& context, Object* value);
Result<Ref<Decimal>> create_decimal_from_float(Thread& t, Context& context, Object& value);
Result<Ref<Int>> decimal_to_int(Thread& t, const Number& value, Rounding rounding);
Result<double> decimal_to_double(Thread& t, Decimal& self);
Result<Ref<>> decimal_to_tuple(Thread& t, Decimal& self);
Result<Ref<Tuple>> decimal_to_ratio(Thread& t, Decimal& self);
Result<Hash> hash_decimal(Thread& t, Decimal& self);
Result<Ref<>> compare_decimal(Thread& t, Decimal& self, Object& other, CompareOp op);

inline bool is_operand(const Object& object) { return is<Decimal>(object) || is<Int>(object); }
[[gnu::cold]] Failure refuse_conversion(Thread& t, Object& value);
// What arithmetic accepts: a Decimal or an int.
inline Result<Ref<Decimal>> operand_of(Thread& t, Object& value) {
  if (is<Decimal>(value)) return retain(value.as<Decimal>());
  return is<Int>(value) ? decimal_of_int(t, value.as<Int>()) : refuse_conversion(t, value);
}

}  // namespace imugi::decimal
