// The type complex.

#include "base/float_text.h"
#include "base/hash.h"
#include "bind/bind.h"
#include "types/float/float.h"
#include "types/format/format.h"
#include "types/int/text.h"

namespace imugi {
namespace {

ComplexValue value_of(Complex& number) { return {number.real, number.imag}; }
Result<Ref<Complex>> box_complex(Thread& t, ComplexValue value) { return Complex::make(t, value.real, value.imag); }

// --- Construction ---

// A number, or before a "j" a bare sign or nothing, which means one.
std::optional<double> take_coefficient(std::string_view& text) {
  if (auto number = take_float(text)) return number;
  double one = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text == "j" || text == "J" ? std::optional(one) : std::nullopt;
}

std::optional<ComplexValue> parse_complex(std::string_view text) {
  text = without_ascii_space(text);
  if (text.starts_with('(') && text.ends_with(')')) text = without_ascii_space(text.substr(1, text.size() - 2));
  auto first = take_coefficient(text);
  if (!first) return std::nullopt;
  if (text.empty()) return ComplexValue{*first, 0};
  if (text == "j" || text == "J") return ComplexValue{0, *first};
  auto second = text[0] == '+' || text[0] == '-' ? take_coefficient(text) : std::nullopt;
  if (!second || (text != "j" && text != "J")) return std::nullopt;
  return ComplexValue{*first, *second};
}

Result<ComplexValue> complex_from_str(Thread& t, Str& text) {
  auto plain = without_underscores(TRY(ascii_numerals(t, text))->ascii());
  if (!plain) return t.raise(exc::ValueError, "could not convert string to complex: {}", Repr{text});
  if (auto value = parse_complex(*plain)) return *value;
  return t.raise(exc::ValueError, "complex() arg is a malformed string");
}

// Null if the object has no __complex__.
Maybe call_complex_method(Thread& t, Object& value) {
  Ref<> method = TRY(find_special(t, value, "__complex__"));
  if (!method) return nullptr;
  Ref<> result = TRY(call(t, *method));
  if (!is<Complex>(*result))
    return t.raise(exc::TypeError, "__complex__ returned non-complex (type {})", *result->type);
  if (!is_exact<Complex>(*result)) {
    TRY(warn(t, exc::DeprecationWarning,
             "__complex__ returned non-complex (type {}).  The ability to return an instance of a strict subclass of "
             "complex is deprecated, and may be removed in a future version of Python.",
             *result->type));
  }
  return result;
}

bool is_complex_part(Object& part) {
  return is<Complex>(part) || part.type->slots.to_float != nullptr || has_index(part);
}

Result<ComplexValue> complex_part(Thread& t, Object& part) {
  if (is<Complex>(part)) return value_of(part.as<Complex>());
  return ComplexValue{TRY(float_from_object(t, part))->value, 0};
}

Result<ComplexValue> complex_from_parts(Thread& t, Object& given_real, Object* imag) {
  if (is<Str>(given_real)) {
    if (imag != nullptr) return t.raise(exc::TypeError, "complex() can't take second arg if first is a string");
    return complex_from_str(t, given_real.as<Str>());
  }
  if (imag != nullptr && is<Str>(*imag)) return t.raise(exc::TypeError, "complex() second arg can't be a string");
  Ref<> converted = TRY(call_complex_method(t, given_real));
  Object& real = converted ? *converted : given_real;
  if (!is_complex_part(real)) {
    return t.raise(exc::TypeError, "complex() first argument must be a string or a number, not '{}'", *real.type);
  }
  if (imag != nullptr && !is_complex_part(*imag)) {
    return t.raise(exc::TypeError, "complex() second argument must be a number, not '{}'", *imag->type);
  }
  ComplexValue a = TRY(complex_part(t, real));
  if (imag == nullptr) return a;
  ComplexValue b = TRY(complex_part(t, *imag));
  // Adding a zero that was never given would lose the sign of a negative one.
  return ComplexValue{is<Complex>(*imag) ? a.real - b.imag : a.real, is<Complex>(real) ? b.real + a.imag : b.real};
}

Result<Ref<Complex>> make_complex(Thread& t, Type& type, Object& real, Object* imag) {
  if (&type == t.types.complex && is_exact<Complex>(real) && imag == nullptr) return retain(real.as<Complex>());
  ComplexValue value = TRY(complex_from_parts(t, real, imag));
  Ref<Complex> result = TRY(allocate<Complex>(t, type));
  result->real = value.real;
  result->imag = value.imag;
  return result;
}

// --- Slots ---

bool is_complex_operand(const Object& object) { return is<Complex>(object) || is<Float>(object) || is<Int>(object); }

Result<ComplexValue> complex_operand(Thread& t, Object& object) {
  if (is<Complex>(object)) return value_of(object.as<Complex>());
  return ComplexValue{is<Float>(object) ? object.as<Float>().value : TRY(object.as<Int>().to_double(t)), 0};
}

template <BinaryOp kOp>
Result<Ref<>> complex_operator(Thread& t, Object& left, Object& right) {
  if (!is_complex_operand(left) || !is_complex_operand(right)) return t.not_implemented();
  ComplexValue a = TRY(complex_operand(t, left)), b = TRY(complex_operand(t, right));
  if (kOp == BinaryOp::Add) return box_complex(t, a + b);
  if (kOp == BinaryOp::Subtract) return box_complex(t, a - b);
  if (kOp == BinaryOp::Multiply) return box_complex(t, a * b);
  if (kOp == BinaryOp::Power) return complex_to_power(t, a, b);
  auto quotient = complex_divide(a, b);
  if (quotient.error != MathError::None) return t.raise(exc::ZeroDivisionError, "complex division by zero");
  return box_complex(t, quotient.value);
}

Result<Ref<>> complex_power_operator(Thread& t, Object& base, Object& exponent, Object& modulus) {
  if (!t.is_none(modulus) && is_complex_operand(base) && is_complex_operand(exponent)) {
    return t.raise(exc::ValueError, "complex modulo");
  }
  return complex_operator<BinaryOp::Power>(t, base, exponent);
}

Result<Ref<>> complex_compare(Thread& t, Object& object, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !is_complex_operand(other)) return t.not_implemented();
  ComplexValue self = value_of(object.as<Complex>());
  bool equal = is<Int>(other)
                   ? self.imag == 0 && !std::isnan(self.real) && compare_float_with_int(self.real, other.as<Int>()) == 0
                   : self == TRY(complex_operand(t, other));
  return t.boolean(equal == (op == CompareOp::Equal));
}

Result<double> complex_absolute(Thread& t, Complex& self) {
  auto length = complex_abs(value_of(self));
  if (length.error != MathError::None) return t.raise(exc::OverflowError, "absolute value too large");
  return length.value;
}

Result<Ref<Complex>> exact_complex(Thread& t, Complex& self) {
  if (is_exact<Complex>(self)) return retain(self);
  return box_complex(t, value_of(self));
}

Hash complex_hash(Thread&, Complex& self) { return hash_complex(self.real, self.imag, &self); }
bool complex_truth(Thread&, Complex& self) { return value_of(self) != ComplexValue{}; }
Result<Ref<Str>> complex_to_repr(Thread& t, Complex& self) {
  return Str::from_ascii(t, complex_repr(self.real, self.imag));
}
Result<Ref<Complex>> complex_negative(Thread& t, Complex& self) { return box_complex(t, -value_of(self)); }
Result<Ref<Complex>> complex_conjugate(Thread& t, Complex& self) { return Complex::make(t, self.real, -self.imag); }
Result<Ref<Tuple>> complex_new_arguments(Thread& t, Complex& self) { return tuple_of(t, self.real, self.imag); }

constexpr Method kComplexMethods[] = {
    method<complex_conjugate>("conjugate($self, /)", "Return the number with its imaginary part negated."),
    method<exact_complex>("__complex__($self, /)"),
    method<complex_new_arguments>("__getnewargs__($self, /)"),
    method<format_method<append_formatted_complex>>("__format__($self, format_spec, /)"),
};

constexpr Accessor kComplexAccessors[] = {member<&Complex::real>("real"), member<&Complex::imag>("imag")};

}  // namespace

Result<Ref<>> complex_to_power(Thread& t, ComplexValue base, ComplexValue exponent) {
  auto [value, error] = complex_power(base, exponent);
  if (error == MathError::ZeroDivision) return t.raise(exc::ZeroDivisionError, "0.0 to a negative or complex power");
  if (error == MathError::Overflow) return t.raise(exc::OverflowError, "complex exponentiation");
  return box_complex(t, value);
}

Result<ComplexValue> to_complex(Thread& t, Object& value) {
  if (is<Complex>(value)) return value_of(value.as<Complex>());
  if (Ref<> converted = TRY(call_complex_method(t, value))) return value_of(converted->as<Complex>());
  return ComplexValue{TRY(to_double(t, value)), 0};
}

constinit const TypeSpec kComplexSpec = {
    .name = "complex",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Complex>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_complex, "complex(real=0, imag=?)">;
          s.repr = slot<complex_to_repr>;
          s.hash = slot<complex_hash>;
          s.compare = complex_compare;
          s.truth = slot<complex_truth>;
          s[BinaryOp::Add] = complex_operator<BinaryOp::Add>;
          s[BinaryOp::Subtract] = complex_operator<BinaryOp::Subtract>;
          s[BinaryOp::Multiply] = complex_operator<BinaryOp::Multiply>;
          s[BinaryOp::TrueDivide] = complex_operator<BinaryOp::TrueDivide>;
          s.power = complex_power_operator;
          s.negative = slot<complex_negative>;
          s.positive = slot<exact_complex>;
          s.absolute = slot<complex_absolute>;
        },
    .methods = kComplexMethods,
    .accessors = kComplexAccessors,
    .doc = "complex(real=0, imag=0)\n--\n\nThe number real + imag * 1j.",
};

}  // namespace imugi
