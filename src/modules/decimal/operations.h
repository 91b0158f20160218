// Calculation's operations on Python objects. Context's methods are these, and Decimal's choose a context first.
#pragma once

#include "modules/decimal/decimal.h"

namespace imugi::decimal {

using Unary = Number (Calculation::*)(const Number&);
using Binary = Number (Calculation::*)(const Number&, const Number&);

Result<Ref<>> run_unary(Thread& t, Context& context, Object& a, Unary operation);
Result<Ref<>> run_binary(Thread& t, Context& context, Object& a, Object& b, Binary operation);
Result<Ref<>> run_divmod(Thread& t, Context& context, Object& a, Object& b);
Result<Ref<>> run_power(Thread& t, Context& context, Object& a, Object& b, Object& modulus);
Result<Ref<>> run_fma(Thread& t, Context& context, Object& a, Object& b, Object& c);
Result<bool> is_normal(Thread& t, Context& context, Object& a);
Result<bool> is_subnormal(Thread& t, Context& context, Object& a);
Result<bool> same_quantum(Thread& t, Context& context, Object& a, Object& b);
Result<Ref<Str>> number_class(Thread& t, Context& context, Object& a);
Result<Ref<Str>> engineering_text(Thread& t, Context& context, Object& a);

inline Result<Ref<>> radix(Thread& t, Object&) { return decimal_of_int(t, Int::cached(t, 10)); }

}  // namespace imugi::decimal
