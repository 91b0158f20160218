#include "types/float/float.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cfloat>

#include "base/float_text.h"
#include "base/hash.h"
#include "bind/bind.h"
#include "types/format/format.h"
#include "types/int/text.h"
#include "types/sequence.h"

namespace imugi {
namespace {

// --- Construction ---

Result<Ref<Float>> float_from_text(Thread& t, Object& source, std::string_view text) {
  if (auto value = parse_float(without_ascii_space(text))) return Float::make(t, *value);
  return t.raise(exc::ValueError, "could not convert string to float: {}", Repr{source});
}

Result<Ref<Float>> make_float(Thread& t, Type& type, Object* source) {
  Ref<Float> value = TRY(source != nullptr ? float_from_object(t, *source) : Float::make(t, 0));
  if (&type == t.types.floating) return value;
  Ref<Float> result = TRY(allocate<Float>(t, type));
  result->value = value->value;
  return result;
}

Result<Ref<>> construct_float(Thread& t, Type& type, const Args& args) {
  if (args.count == 1 && args.keywords == nullptr) return make_float(t, type, &args[0]);
  TRY(refuse_keywords_unless_subclassed(t, type, *t.types.floating, args));
  return constructor<make_float, "float(x=?, /)">(t, type, {args.values, args.count});
}

// --- Slots ---

bool is_real_operand(const Object& object) { return is<Float>(object) || is<Int>(object); }

Result<double> real_operand(Thread& t, Object& object) {
  return is<Float>(object) ? object.as<Float>().value : object.as<Int>().to_double(t);
}

Result<Ref<>> raise_to_power(Thread& t, double base, double exponent) {
  auto [value, error] = float_power(base, exponent);
  switch (error) {
    case MathError::None: return Float::make(t, value);
    case MathError::NeedsComplex: return complex_to_power(t, {base, 0}, {exponent, 0});
    case MathError::ZeroDivision: return t.raise(exc::ZeroDivisionError, "0.0 cannot be raised to a negative power");
    default: return t.raise(TRY(call(t, t.type(exc::OverflowError), ERANGE, std::strerror(ERANGE))));
  }
}

template <BinaryOp kOp>
Result<Ref<>> float_operator(Thread& t, Object& left, Object& right) {
  if (!is_real_operand(left) || !is_real_operand(right)) return t.not_implemented();
  double a = TRY(real_operand(t, left));
  return float_binary(t, a, TRY(real_operand(t, right)), kOp);
}

template <BinaryOp... kOps>
void set_float_operators(Slots& s) {
  ((s[kOps] = float_operator<kOps>), ...);
}

Result<Ref<>> float_power_operator(Thread& t, Object& base, Object& exponent, Object& modulus) {
  if (t.is_none(modulus)) return float_operator<BinaryOp::Power>(t, base, exponent);
  return t.raise(exc::TypeError, "pow() 3rd argument not allowed unless all arguments are integers");
}

Result<Ref<>> float_divmod(Thread& t, Object& left, Object& right) {
  if (!is_real_operand(left) || !is_real_operand(right)) return t.not_implemented();
  double a = TRY(real_operand(t, left)), b = TRY(real_operand(t, right));
  if (b == 0) return t.raise(exc::ZeroDivisionError, "float divmod()");
  return tuple_of(t, float_floor_divide(a, b), float_modulo(a, b));
}

Result<Ref<>> float_compare(Thread& t, Object& self, Object& other, CompareOp op) {
  double value = self.as<Float>().value;
  if (is<Float>(other)) return t.boolean(satisfies(value, other.as<Float>().value, op));
  if (!is<Int>(other)) return t.not_implemented();
  if (std::isnan(value)) return t.boolean(op == CompareOp::NotEqual);
  return t.boolean(satisfies(compare_float_with_int(value, other.as<Int>()), 0, op));
}

Result<Hash> float_hash(Thread&, Object& self) { return hash_double(self.as<Float>().value, &self); }
Result<bool> float_truth(Thread&, Object& self) { return self.as<Float>().value != 0; }
Result<Ref<Str>> float_repr_slot(Thread& t, Float& self) { return float_to_repr(t, self.value); }
double float_negative(Thread&, Float& self) { return -self.value; }
double float_absolute(Thread&, Float& self) { return std::fabs(self.value); }

Result<Ref<Float>> exact_float(Thread& t, Float& self) {
  if (is_exact<Float>(self)) return retain(self);
  return Float::make(t, self.value);
}

// --- Methods ---

IntResult float_truncate(Thread& t, Float& self) { return int_from_double(t, self.value); }
IntResult float_floor(Thread& t, Float& self) { return int_from_double(t, std::floor(self.value)); }
IntResult float_ceiling(Thread& t, Float& self) { return int_from_double(t, std::ceil(self.value)); }
bool float_is_integer(Thread&, Float& self) {
  return std::isfinite(self.value) && std::floor(self.value) == self.value;
}
double float_imaginary(Thread&, Float&) { return 0; }
Result<Ref<Tuple>> float_new_arguments(Thread& t, Float& self) { return tuple_of(t, self.value); }
Result<Ref<Str>> float_hex(Thread& t, Float& self) { return float_to_hex(t, self.value); }

Result<Ref<>> float_round(Thread& t, Float& self, Object& places_object) {
  if (t.is_none(places_object)) return int_from_double(t, std::nearbyint(self.value));
  Size places = std::clamp<Size>(TRY(to_clamped_size(t, places_object)), INT16_MIN, INT16_MAX);
  if (!std::isfinite(self.value)) return Float::make(t, self.value);
  double rounded = round_to_places(self.value, static_cast<int>(places));
  if (std::isinf(rounded)) return t.raise(exc::OverflowError, "rounded value too large to represent");
  return Float::make(t, rounded);
}

Result<Ref<Tuple>> float_ratio(Thread& t, Float& self) {
  if (std::isinf(self.value)) return t.raise(exc::OverflowError, "cannot convert Infinity to integer ratio");
  if (std::isnan(self.value)) return t.raise(exc::ValueError, "cannot convert NaN to integer ratio");
  if (float_is_integer(t, self)) return tuple_of(t, TRY(int_from_double(t, self.value)), 1);
  int exponent = 0;
  auto mantissa = static_cast<int64_t>(std::frexp(self.value, &exponent) * 0x1p53);
  int zeros = std::countr_zero(static_cast<uint64_t>(mantissa));
  return tuple_of(t, mantissa >> zeros, TRY(int_shift_left(t, Int::cached(t, 1), DBL_MANT_DIG - exponent - zeros)));
}

Result<Ref<>> float_class_from_hex(Thread& t, Type& type, Object& text) {
  if (!is<Str>(text)) return t.raise(exc::TypeError, "bad argument type for built-in operation");
  double value = TRY(float_from_hex(t, TRY(text.as<Str>().utf8(t))));
  if (&type == t.types.floating) return Float::make(t, value);
  return call(t, type, value);
}

Result<const char*> float_storage_format(Thread& t, Type&, CString name) {
  if (std::strcmp(name.text, "double") == 0 || std::strcmp(name.text, "float") == 0) return +"IEEE, little-endian";
  return t.raise(exc::ValueError, "__getformat__() argument 1 must be 'double' or 'float'");
}

constexpr Method kFloatMethods[] = {
    method<exact_float>("conjugate($self, /)", "Return the number itself, since it has no imaginary part."),
    method<float_truncate>("__trunc__($self, /)"),
    method<float_floor>("__floor__($self, /)"),
    method<float_ceiling>("__ceil__($self, /)"),
    method<float_round>("__round__($self, ndigits=None, /)"),
    method<float_ratio>("as_integer_ratio($self, /)",
                        "Return the exact value as (numerator, denominator), in lowest terms."),
    class_method<float_class_from_hex>("fromhex($type, string, /)", "Read a float from text such as '0x1.8p+1'."),
    method<float_hex>("hex($self, /)", "Write the exact value in hexadecimal, such as '0x1.8000000000000p+1'."),
    method<float_is_integer>("is_integer($self, /)", "Tell whether the value is finite and has no fraction."),
    method<float_new_arguments>("__getnewargs__($self, /)"),
    class_method<float_storage_format>("__getformat__($type, typestr, /)"),
    method<format_method<append_formatted_float>>("__format__($self, format_spec, /)"),
};

constexpr Accessor kFloatAccessors[] = {getter<exact_float>("real"), getter<float_imaginary>("imag")};

}  // namespace

Result<Ref<>> float_binary(Thread& t, double a, double b, BinaryOp op) {
  switch (op) {
    case BinaryOp::Add: return Float::make(t, a + b);
    case BinaryOp::Subtract: return Float::make(t, a - b);
    case BinaryOp::Multiply: return Float::make(t, a * b);
    case BinaryOp::Power: return raise_to_power(t, a, b);
    case BinaryOp::TrueDivide:
      if (b == 0) return t.raise(exc::ZeroDivisionError, "float division by zero");
      return Float::make(t, a / b);
    case BinaryOp::FloorDivide:
      if (b == 0) return t.raise(exc::ZeroDivisionError, "float floor division by zero");
      return Float::make(t, float_floor_divide(a, b));
    case BinaryOp::Remainder:
      if (b == 0) return t.raise(exc::ZeroDivisionError, "float modulo");
      return Float::make(t, float_modulo(a, b));
    default: return t.not_implemented();
  }
}

int compare_float_with_int(double a, Int& b) {
  if (b.is_compact() || std::isinf(a)) {
    double small = b.is_compact() ? static_cast<double>(b.compact_value()) : 0;
    return (a > small) - (a < small);
  }
  if ((a < 0) != b.is_negative()) return b.is_negative() ? 1 : -1;
  int order = digits::compare(digits_of(b), std::fabs(a));
  return b.is_negative() ? order : -order;
}

Result<Ref<Str>> float_to_repr(Thread& t, double value) {
  char text[kFloatReprSize];
  return Str::from_ascii(t, {text, write_float_repr(text, value)});
}

Result<Ref<Float>> float_from_object(Thread& t, Object& value) {
  if (is_exact<Float>(value)) return retain(value.as<Float>());
  if (is_exact<Int>(value)) return Float::make(t, TRY(value.as<Int>().to_double(t)));
  if (value.type->slots.to_float != nullptr) {
    Ref<> result = TRY(value.type->slots.to_float(t, value));
    if (!is<Float>(*result)) {
      return t.raise(exc::TypeError, "{}.__float__ returned non-float (type {})", *value.type, *result->type);
    }
    if (!is_exact<Float>(*result)) {
      TRY(warn(t, exc::DeprecationWarning,
               "{}.__float__ returned non-float (type {}).  The ability to return an instance of a strict subclass of "
               "float is deprecated, and may be removed in a future version of Python.",
               *value.type, *result->type));
    }
    return exact_float(t, result->as<Float>());
  }
  if (has_index(value)) return Float::make(t, TRY(TRY(to_index(t, value))->to_double(t)));
  if (is<Str>(value)) return float_from_text(t, value, TRY(ascii_numerals(t, value.as<Str>()))->ascii());
  if (has_buffer(value)) return float_from_text(t, value, TRY(get_buffer(t, value)).view());
  return t.raise(exc::TypeError, "float() argument must be a string or a real number, not '{}'", *value.type);
}

constinit const TypeSpec kFloatSpec = {
    .name = "float",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<Float>(),
    .slots =
        [](Slots& s) {
          using enum BinaryOp;
          s.construct = construct_float;
          s.repr = slot<float_repr_slot>;
          s.hash = float_hash;
          s.compare = float_compare;
          s.truth = float_truth;
          set_float_operators<Add, Subtract, Multiply, TrueDivide, FloorDivide, Remainder>(s);
          s.power = float_power_operator;
          s.divmod = float_divmod;
          s.negative = slot<float_negative>;
          s.absolute = slot<float_absolute>;
          s.positive = s.to_float = slot<exact_float>;
          s.to_int = slot<float_truncate>;
        },
    .methods = kFloatMethods,
    .accessors = kFloatAccessors,
    .doc = "float(x=0, /)\n--\n\nA double-precision binary floating-point number.",
};

}  // namespace imugi
