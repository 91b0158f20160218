// What other types and modules need of floats and complex numbers.
#pragma once

#include "base/float_math.h"
#include "object/number.h"

namespace imugi {

// Any plain operator; NotImplemented for those that floats lack.
Result<Ref<>> float_binary(Thread& t, double a, double b, BinaryOp op);
Result<Ref<>> complex_to_power(Thread& t, ComplexValue base, ComplexValue exponent);

// float(value), as an exact float.
Result<Ref<Float>> float_from_object(Thread& t, Object& value);
Result<Ref<Str>> float_to_repr(Thread& t, double value);
// A complex number's value, else __complex__, else as to_double().
Result<ComplexValue> to_complex(Thread& t, Object& value);

// Compares exactly, however large the int: negative, zero or positive. `a` is not a NaN.
int compare_float_with_int(double a, Int& b);

// The hexadecimal notation of float.hex() and float.fromhex().
Result<Ref<Str>> float_to_hex(Thread& t, double value);
Result<double> float_from_hex(Thread& t, std::string_view text);

}  // namespace imugi
