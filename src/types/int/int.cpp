// The types int and bool.

#include <algorithm>

#include "base/hash.h"
#include "bind/bind.h"
#include "types/bytes/bytes.h"
#include "types/format/format.h"
#include "types/int/text.h"

namespace imugi {
namespace {

// --- Construction ---

IntResult int_from_text(Thread& t, Object& source, std::string_view text, int base) {
  if (Ref<Int> value = TRY(parse_int(t, text, base))) return value;
  Ref<> shown = retain(source);
  if (!is<Str>(source)) shown = TRY(Bytes::make(t, text.substr(0, 200)));
  return t.raise(exc::ValueError, "invalid literal for int() with base {}: {:.200}", base, Repr{*shown});
}

IntResult int_from_str(Thread& t, Str& text, int base) {
  if (text.is_ascii) return int_from_text(t, text, text.ascii(), base);
  return int_from_text(t, text, TRY(ascii_numerals(t, text))->ascii(), base);
}

IntResult int_by_int_method(Thread& t, Object& value) {
  Ref<> result = TRY(value.type->slots.to_int(t, value));
  if (!is<Int>(*result)) return t.raise(exc::TypeError, "__int__ returned non-int (type {})", *result->type);
  if (!is_exact<Int>(*result)) {
    TRY(warn(t, exc::DeprecationWarning,
             "__int__ returned non-int (type {}).  The ability to return an instance of a strict subclass of int is "
             "deprecated, and may be removed in a future version of Python.",
             *result->type));
  }
  return Int::exact(t, result->as<Int>());
}

IntResult int_as_type(Thread& t, Type& type, Ref<Int> value) {
  if (&type == t.types.integer) return value;
  Ref<Int> result = TRY(allocate<Int>(t, type, value->digit_count() * Int::kItemSize));
  result->size = value->size;
  std::copy_n(value->digits, value->digit_count(), result->digits);
  return result;
}

IntResult make_int(Thread& t, Type& type, Object* value, Object* base_object) {
  if (value == nullptr && base_object != nullptr) return t.raise(exc::TypeError, "int() missing string argument");
  if (value == nullptr) return int_as_type(t, type, retain(Int::cached(t, 0)));
  if (base_object == nullptr) return int_as_type(t, type, TRY(int_from_object(t, *value)));
  Size base = TRY(to_clamped_size(t, *base_object));
  if (base != 0 && (base < 2 || base > 36)) return t.raise(exc::ValueError, "int() base must be >= 2 and <= 36, or 0");
  if (is<Str>(*value)) return int_as_type(t, type, TRY(int_from_str(t, value->as<Str>(), static_cast<int>(base))));
  if (!is_bytes_or_bytearray(*value))
    return t.raise(exc::TypeError, "int() can't convert non-string with explicit base");
  return int_as_type(t, type, TRY(int_from_text(t, *value, TRY(get_buffer(t, *value)).view(), static_cast<int>(base))));
}

Result<Ref<>> construct_int(Thread& t, Type& type, const Args& args) {
  if (args.count == 1 && args.keywords == nullptr && &type == t.types.integer) return int_from_object(t, args[0]);
  return constructor<make_int, "int(x=?, /, base=?)">(t, type, args);
}

// --- Slots ---

template <BinaryOp kOp>
Result<Ref<>> int_operator(Thread& t, Object& left, Object& right) {
  if (!is<Int>(left) || !is<Int>(right)) return t.not_implemented();
  return int_binary(t, left.as<Int>(), right.as<Int>(), kOp);
}

template <BinaryOp... kOps>
void set_int_operators(Slots& s) {
  ((s[kOps] = int_operator<kOps>), ...);
}

Result<Ref<>> int_power_operator(Thread& t, Object& base, Object& exponent, Object& modulus) {
  if (t.is_none(modulus)) return int_operator<BinaryOp::Power>(t, base, exponent);
  if (!is<Int>(base) || !is<Int>(exponent) || !is<Int>(modulus)) return t.not_implemented();
  return int_modular_power(t, base.as<Int>(), exponent.as<Int>(), modulus.as<Int>());
}

Result<Ref<>> int_divmod_operator(Thread& t, Object& left, Object& right) {
  if (!is<Int>(left) || !is<Int>(right)) return t.not_implemented();
  IntDivision division = TRY(int_divmod(t, left.as<Int>(), right.as<Int>()));
  return tuple_of(t, std::move(division.quotient), std::move(division.remainder));
}

Result<Ref<>> int_compare(Thread& t, Object& self, Object& other, CompareOp op) {
  if (!is<Int>(other)) return t.not_implemented();
  return t.boolean(satisfies(compare_ints(self.as<Int>(), other.as<Int>()), 0, op));
}

Result<Hash> int_hash(Thread&, Object& object) {
  Int& self = object.as<Int>();
  return self.is_word() ? finish_hash(self.word_value()) : hash_digits(digits_of(self), self.is_negative());
}

Result<bool> int_truth(Thread&, Object& self) { return self.as<Int>().size != 0; }
IntResult int_invert(Thread& t, Int& self) { return int_subtract(t, Int::cached(t, -1), self); }
Result<double> int_to_float(Thread& t, Int& self) { return self.to_double(t); }

// --- Methods ---

size_t int_bit_length(Thread&, Int& self) { return bit_length(self); }
size_t int_bit_count(Thread&, Int& self) { return digits::bit_count(digits_of(self)); }
Size int_size_of(Thread&, Int& self) {
  return Size{sizeof(VarObject)} + std::max<Size>(self.digit_count(), 1) * Int::kItemSize;
}
Result<Ref<Tuple>> int_ratio(Thread& t, Int& self) { return tuple_of(t, TRY(Int::exact(t, self)), 1); }
Result<Ref<Tuple>> int_new_arguments(Thread& t, Int& self) { return tuple_of(t, TRY(Int::exact(t, self))); }
int int_imaginary(Thread&, Int&) { return 0; }
int int_denominator(Thread&, Int&) { return 1; }

IntResult int_round(Thread& t, Int& self, Object* places_object) {
  if (places_object == nullptr) return Int::exact(t, self);
  Size places = TRY(to_clamped_size(t, *places_object));
  if (places >= 0) return Int::exact(t, self);
  if (-static_cast<size_t>(places) > bit_length(self)) return Int::make(t, 0);
  Ref<Int> unit = TRY(int_power(t, Int::cached(t, 10), -places));
  IntDivision division = TRY(int_divmod(t, self, *unit));
  int past_half = compare_ints(*TRY(int_shift_left(t, *division.remainder, 1)), *unit);
  Ref<Int> below = TRY(int_subtract(t, self, *division.remainder));
  if (past_half > 0 || (past_half == 0 && division.quotient->digits[0] % 2 == 1)) return int_add(t, *below, *unit);
  return below;
}

Result<bool> is_little_endian(Thread& t, Str& order) {
  if (order.equals("little") || order.equals("big")) return order.equals("little");
  return t.raise(exc::ValueError, "byteorder must be either 'little' or 'big'");
}

Result<Ref<Bytes>> int_to_bytes(Thread& t, Int& self, Size length, Str& order, bool is_signed) {
  bool little_endian = TRY(is_little_endian(t, order));
  if (length < 0) return t.raise(exc::ValueError, "length argument must be non-negative");
  if (self.is_negative() && !is_signed) return t.raise(exc::OverflowError, "can't convert negative int to unsigned");
  Ref<Bytes> result = TRY(Bytes::uninitialized(t, length));
  bool fits =
      digits::to_bytes({result->data, static_cast<size_t>(length)}, signed_digits_of(self), little_endian, is_signed);
  // CPython lets -1 into no bytes at all.
  if (!fits && self.to_int64() != -1) return t.raise(exc::OverflowError, "int too big to convert");
  return result;
}

Result<Ref<>> int_class_from_bytes(Thread& t, Type& type, Object& source, Str& order, bool is_signed) {
  bool little_endian = TRY(is_little_endian(t, order));
  Ref<Int> value = TRY(int_from_bytes(t, TRY(bytes_of_object(t, source))->span(), little_endian, is_signed));
  if (&type == t.types.integer) return value;
  return call(t, type, value);
}

constexpr Method kIntMethods[] = {
    method<int_bit_length>("bit_length($self, /)", "Count the binary digits of the magnitude."),
    method<int_bit_count>("bit_count($self, /)", "Count the ones among the binary digits of the magnitude."),
    method<int_to_bytes>("to_bytes($self, /, length=1, byteorder='big', *, signed=False)",
                         "Write the number into this many bytes; raise OverflowError if it does not fit."),
    class_method<int_class_from_bytes>("from_bytes($type, /, bytes, byteorder='big', *, signed=False)",
                                       "Read a number from bytes, in 'big' or 'little' order."),
    method<int_ratio>("as_integer_ratio($self, /)", "Return (self, 1)."),
    method<Int::exact>("conjugate($self, /)", "Return the number itself, since it has no imaginary part."),
    method<Int::exact>("__trunc__($self, /)"),
    method<Int::exact>("__floor__($self, /)"),
    method<Int::exact>("__ceil__($self, /)"),
    method<int_round>("__round__($self, ndigits=?, /)"),
    method<int_new_arguments>("__getnewargs__($self, /)"),
    method<format_method<append_formatted_int>>("__format__($self, format_spec, /)"),
    method<int_size_of>("__sizeof__($self, /)"),
};

constexpr Accessor kIntAccessors[] = {getter<Int::exact>("real"), getter<int_imaginary>("imag"),
                                      getter<Int::exact>("numerator"), getter<int_denominator>("denominator")};

// --- bool ---

bool make_bool(Thread&, Type&, bool value) { return value; }
Str& bool_repr(Thread& t, Int& self) { return self.size != 0 ? t.name("True") : t.name("False"); }

template <BinaryOp kOp>
Result<Ref<>> bool_operator(Thread& t, Object& left, Object& right) {
  if (left.type != t.types.boolean || right.type != t.types.boolean) return int_operator<kOp>(t, left, right);
  Size a = left.as<Int>().size, b = right.as<Int>().size;
  return t.boolean(kOp == BinaryOp::And ? a & b : kOp == BinaryOp::Or ? a | b : a ^ b);
}

}  // namespace

IntResult int_from_object(Thread& t, Object& value) {
  if (is_exact<Int>(value)) return retain(value.as<Int>());
  if (is_exact<Float>(value)) return int_from_double(t, value.as<Float>().value);
  if (is_exact<Str>(value)) return int_from_str(t, value.as<Str>(), 10);
  if (value.type->slots.to_int != nullptr) return int_by_int_method(t, value);
  if (has_index(value)) return Int::exact(t, *TRY(to_index(t, value)));
  if (Ref<> truncate = TRY(find_special(t, value, "__trunc__"))) {
    TRY(warn(t, exc::DeprecationWarning, "The delegation of int() to __trunc__ is deprecated."));
    Ref<> result = TRY(call(t, *truncate));
    if (!has_index(*result)) return t.raise(exc::TypeError, "__trunc__ returned non-Integral (type {})", *result->type);
    return Int::exact(t, *TRY(to_index(t, *result)));
  }
  if (is<Str>(value)) return int_from_str(t, value.as<Str>(), 10);
  if (has_buffer(value)) return int_from_text(t, value, TRY(get_buffer(t, value)).view(), 10);
  return t.raise(exc::TypeError, "int() argument must be a string, a bytes-like object or a real number, not '{}'",
                 *value.type);
}

constinit const TypeSpec kIntSpec = {
    .name = "int",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<Int>(),
    .slots =
        [](Slots& s) {
          using enum BinaryOp;
          s.construct = construct_int;
          s.repr = slot<int_to_decimal>;
          s.hash = int_hash;
          s.compare = int_compare;
          s.truth = int_truth;
          set_int_operators<Add, Subtract, Multiply, FloorDivide, TrueDivide, Remainder, LeftShift, RightShift, And, Or,
                            Xor>(s);
          s.power = int_power_operator;
          s.divmod = int_divmod_operator;
          s.negative = slot<int_negate>;
          s.absolute = slot<int_absolute>;
          s.invert = slot<int_invert>;
          s.positive = s.to_int = s.to_index = slot<Int::exact>;
          s.to_float = slot<int_to_float>;
        },
    .methods = kIntMethods,
    .accessors = kIntAccessors,
    .doc = "int([x]) -> integer\nint(x, base=10) -> integer\n\nA whole number of any size.",
};

constinit const TypeSpec kBoolSpec = {
    .name = "bool",
    .base = &kIntSpec,
    .flags = type_flag::kMatchSelf,
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_bool, "bool(x=False, /)">;
          s.repr = slot<bool_repr>;
          s[BinaryOp::And] = bool_operator<BinaryOp::And>;
          s[BinaryOp::Or] = bool_operator<BinaryOp::Or>;
          s[BinaryOp::Xor] = bool_operator<BinaryOp::Xor>;
        },
    .doc = "bool(x) -> bool\n\nThe truth of x. Its two instances, False and True, are also the ints 0 and 1.",
};

}  // namespace imugi
