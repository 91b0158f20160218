// Operators, and conversions to C++ numbers.
#include <climits>

#include "object/module.h"
#include "object/native_function.h"
#include "object/protocols.h"

namespace imugi {

namespace {

// Asks both operands in Python's order: a subclass on the right goes first, and a shared slot is asked once.
template <class Slot, class... Extra>
Result<Ref<>> ask_both(Thread& t, Object& left, Object& right, Slot first, Slot second, Extra&... extra) {
  if (second == first) {
    second = nullptr;
  } else if (first != nullptr && second != nullptr && right.type->inherits_from(*left.type)) {
    std::swap(first, second);
  }
  for (Slot slot : {first, second}) {
    if (slot == nullptr) continue;
    Ref<> answer = TRY(slot(t, left, right, extra...));
    if (!t.is_not_implemented(*answer)) return answer;
  }
  return nullptr;
}

Result<Ref<>> repeat_sequence(Thread& t, RepeatSlot repeat, Object& sequence, Object& count) {
  if (!has_index(count)) return t.raise(exc::TypeError, "can't multiply sequence by non-int of type '{}'", *count.type);
  return repeat(t, sequence, TRY(to_size(t, count)));
}

Result<Ref<>> ternary_power(Thread& t, Object& base, Object& exponent, Object& modulus, const char* symbol) {
  TernarySlot first = base.type->slots.power;
  TernarySlot second = exponent.type->slots.power;
  if (Ref<> answer = TRY(ask_both(t, base, exponent, first, second, modulus))) return answer;
  TernarySlot third = modulus.type->slots.power;
  if (third != first && third != second) {
    if (Ref<> answer = TRY(ask_both(t, base, exponent, third, third, modulus))) return answer;
  }
  if (t.is_none(modulus)) return raise_unsupported(t, symbol, base, exponent);
  return t.raise(exc::TypeError, "unsupported operand type(s) for {}: '{}', '{}', '{}'", symbol, *base.type,
                 *exponent.type, *modulus.type);
}

}  // namespace

Failure raise_unsupported(Thread& t, const char* symbol, Object& left, Object& right) {
  bool is_old_print = std::string_view(symbol) == ">>" && is<NativeFunction>(left) &&
                      left.as<NativeFunction>().method->name() == "print";
  return t.raise(exc::TypeError, "unsupported operand type(s) for {}: '{}' and '{}'{}", symbol, *left.type, *right.type,
                 is_old_print ? ". Did you mean \"print(<message>, file=<output_stream>)\"?" : "");
}

const char* operator_symbol(BinaryOp op) {
  static constexpr const char* kSymbols[] = {
      "+",  "&",  "//",  "<<",  "@",  "*",  "%",  "|",  "**",  ">>",  "-",  "/",  "^",
      "+=", "&=", "//=", "<<=", "@=", "*=", "%=", "|=", "**=", ">>=", "-=", "/=", "^="};
  return kSymbols[static_cast<int>(op)];
}

Result<Ref<>> unary_operation(Thread& t, Object& operand, UnaryOp op) {
  static constexpr UnarySlot Slots::*kSlots[] = {&Slots::negative, &Slots::positive, &Slots::invert, &Slots::absolute};
  static constexpr const char* kNames[] = {"unary -", "unary +", "unary ~", "abs()"};
  if (UnarySlot slot = operand.type->slots.*kSlots[static_cast<int>(op)]) return slot(t, operand);
  return t.raise(exc::TypeError, "bad operand type for {}: '{}'", kNames[static_cast<int>(op)], *operand.type);
}

Result<Ref<>> binary_operation(Thread& t, Object& left, Object& right, BinaryOp op) {
  bool in_place = op >= BinaryOp::InplaceAdd;
  auto plain = static_cast<BinaryOp>(static_cast<int>(op) - (in_place ? kPlainBinaryOpCount : 0));
  if (plain == BinaryOp::Power) {
    TernarySlot own = in_place ? left.type->slots.inplace_power : nullptr;
    if (Ref<> answer = TRY(ask_both(t, left, right, own, own, *t.singletons.none))) return answer;
    return ternary_power(t, left, right, *t.singletons.none, in_place ? "**=" : "** or pow()");
  }
  if (BinarySlot own = in_place ? left.type->slots[op] : nullptr) {
    if (Ref<> answer = TRY(ask_both(t, left, right, own, own))) return answer;
  }
  if (Ref<> answer = TRY(ask_both(t, left, right, left.type->slots[plain], right.type->slots[plain]))) return answer;

  const Slots& slots = left.type->slots;
  if (plain == BinaryOp::Add) {
    BinarySlot concat = in_place && slots.inplace_concat != nullptr ? slots.inplace_concat : slots.concat;
    if (concat != nullptr) return concat(t, left, right);
  } else if (plain == BinaryOp::Multiply) {
    RepeatSlot repeat = in_place && slots.inplace_repeat != nullptr ? slots.inplace_repeat : slots.repeat;
    if (repeat != nullptr) return repeat_sequence(t, repeat, left, right);
    if (right.type->slots.repeat != nullptr) return repeat_sequence(t, right.type->slots.repeat, right, left);
  }
  return raise_unsupported(t, operator_symbol(op), left, right);
}

Result<Ref<>> power(Thread& t, Object& base, Object& exponent, Object& modulus) {
  return ternary_power(t, base, exponent, modulus, "** or pow()");
}

Result<Ref<>> divmod(Thread& t, Object& left, Object& right) {
  if (Ref<> answer = TRY(ask_both(t, left, right, left.type->slots.divmod, right.type->slots.divmod))) return answer;
  return raise_unsupported(t, "divmod()", left, right);
}

bool is_number(const Object& object) {
  const Slots& slots = object.type->slots;
  return slots.to_index != nullptr || slots.to_int != nullptr || slots.to_float != nullptr || is<Complex>(object);
}

Result<Ref<Int>> to_index(Thread& t, Object& object) {
  if (auto* integer = cast_if<Int>(object)) return retain(integer);
  if (!has_index(object))
    return t.raise(exc::TypeError, "'{}' object cannot be interpreted as an integer", *object.type);
  Ref<> index = TRY(object.type->slots.to_index(t, object));
  if (!is<Int>(*index)) return t.raise(exc::TypeError, "__index__ returned non-int (type {})", *index->type);
  if (!is_exact<Int>(*index)) {
    TRY(warn(t, exc::DeprecationWarning,
             "__index__ returned non-int (type {}).  The ability to return an instance of a strict subclass of int is "
             "deprecated, and may be removed in a future version of Python.",
             *index->type));
  }
  return index.cast<Int>();
}

Result<Size> to_size(Thread& t, Object& object, exc overflow) {
  if (auto value = TRY(to_index(t, object))->to_int64()) return *value;
  return t.raise(overflow, "cannot fit '{}' into an index-sized integer", *object.type);
}

Result<Size> to_clamped_size(Thread& t, Object& object) {
  Ref<Int> index = TRY(to_index(t, object));
  return index->to_int64().value_or(index->is_negative() ? -kMaxSize - 1 : kMaxSize);
}

Result<int64_t> to_int64(Thread& t, Object& object) {
  if (auto value = TRY(to_index(t, object))->to_int64()) return *value;
  return t.raise(exc::OverflowError, "Python int too large to convert to C long");
}

Result<int> to_int32(Thread& t, Object& object) {
  auto value = TRY(to_index(t, object))->to_int64();
  if (value && *value >= INT_MIN && *value <= INT_MAX) return static_cast<int>(*value);
  return t.raise(exc::OverflowError, "Python int too large to convert to C int");
}

Result<double> to_double(Thread& t, Object& object) {
  if (is<Float>(object)) return object.as<Float>().value;
  if (is_exact<Int>(object)) return object.as<Int>().to_double(t);
  if (object.type->slots.to_float == nullptr) {
    if (has_index(object)) return TRY(to_index(t, object))->to_double(t);
    return t.raise(exc::TypeError, "must be real number, not {}", *object.type);
  }
  Ref<> real = TRY(object.type->slots.to_float(t, object));
  if (!is<Float>(*real))
    return t.raise(exc::TypeError, "{}.__float__ returned non-float (type {})", *object.type, *real->type);
  if (!is_exact<Float>(*real)) {
    TRY(warn(t, exc::DeprecationWarning,
             "{}.__float__ returned non-float (type {}).  The ability to return an instance of a strict subclass of "
             "float is deprecated, and may be removed in a future version of Python.",
             *object.type, *real->type));
  }
  return real->as<Float>().value;
}

}  // namespace imugi
