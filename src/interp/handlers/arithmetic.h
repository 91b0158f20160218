// Arithmetic. Ints of up to two digits are computed in a machine word.
//
// A result goes into a box that is about to die, when there is one: the destination's old value if nothing else holds
// it and no number's address has been revealed, or else a temporary operand.
#pragma once

#include "interp/caches.h"
#include "interp/general.h"
#include "interp/machine.h"
#include "object/protocols.h"

namespace imugi {

// The destination's old value, if a new number of this type may overwrite it.
IMUGI_INLINE Object* reusable_destination(auto& m, Type* type) {
  if (!m.has(I::kStoresLocal)) return nullptr;
  Object* old = m.reg(m.ip->dst);
  return old != nullptr && old->refcount == m.t.reusable_refcount && old->type == type ? old : nullptr;
}

IMUGI_INLINE void fill_box(Object* box, double number) { box->as<Float>().value = number; }

IMUGI_INLINE void fill_box(Object* box, uint32_t digit) {
  box->as<Int>().size = 1;
  box->as<Int>().digits[0] = digit;
}

IMUGI_INLINE void fill_box(Object* box, int64_t word) { box->as<Int>().set_word(word); }

// Ends an instruction whose operands are numbers, and whose result needs a box of `type`. With kMixed the operands
// may be of another type.
template <class Layout, bool kMixed = false>
IMUGI_INLINE Step give_boxed(auto& m, Object* left, Object* right, Type* type, auto number) {
  if (Object* box = reusable_destination(m, type)) {
    fill_box(box, number);
    m.release_numbers(left, right);
    return m.next();
  }
  if (m.has(I::kOwnsA) && left->refcount == 1 && (!kMixed || left->type == type)) {
    fill_box(left, number);
    m.release_number(I::kOwnsB, right);
    return m.give(left);
  }
  if (!m.kBIsDigit && m.has(I::kOwnsB) && right->refcount == 1 && (!kMixed || right->type == type)) {
    fill_box(right, number);
    m.release_number(I::kOwnsA, left);
    return m.give(right);
  }
  auto* box = static_cast<Object*>(m.t.heap.allocate_quickly(sizeof(Layout), Heap::Use::Object));
  if (UNLIKELY(box == nullptr)) {
    m.value = raw(box_number(m.t, std::conditional_t<std::is_same_v<Layout, Int>, int64_t, double>(number)));
    return Step::FinishNumbers;
  }
  box->refcount = 1;
  box->type = type;
  fill_box(box, number);
  m.release_numbers(left, right);
  return m.give(box);
}

IMUGI_INLINE Step finish_numbers(auto& m) {
  m.release_numbers(m.a(), m.b());
  return m.give_unless_null(m.value);
}

IMUGI_INLINE Step give_cached_int(auto& m, Object* left, Object* right, int64_t number) {
  Object* result = shared(&Int::cached(m.t, number));
  m.release_numbers(left, right);
  return m.give(result);
}

// `compute` gives false to leave the operands to the general form.
IMUGI_INLINE Step digit_operation(auto& m, auto compute) {
  Object *left = m.a(), *right = m.b();
  Type* integer = m.t.types.integer;
  GUARD(left->type == integer && (m.kBIsDigit || right->type == integer));
  GUARD(static_cast<size_t>(left->as<Int>().size | (m.kBIsDigit ? 0 : right->as<Int>().size)) <= 1);
  int64_t result = 0;
  GUARD(compute(left->as<Int>().digits[0], right->as<Int>().digits[0], result));
  if (static_cast<uint64_t>(result) <= kLargestCachedInt) return give_cached_int(m, left, right, result);
  if (LIKELY(static_cast<uint64_t>(result) <= Int::kDigitMask))
    return give_boxed<Int>(m, left, right, integer, static_cast<uint32_t>(result));
  m.value = raw(box_number(m.t, result));
  return Step::FinishNumbers;
}

IMUGI_INLINE Step word_operation(auto& m, auto compute) {
  Object *left = m.a(), *right = m.b();
  Type* integer = m.t.types.integer;
  GUARD(left->type == integer && left->as<Int>().is_word());
  GUARD(m.kBIsDigit || (right->type == integer && right->as<Int>().is_word()));
  int64_t result = 0;
  GUARD(compute(left->as<Int>().unbranched_word_value(),
                m.kBIsDigit ? right->as<Int>().digits[0] : right->as<Int>().unbranched_word_value(), result));
  if (Int::is_cached(result)) return give_cached_int(m, left, right, result);
  if (LIKELY(Int::fits_word(result))) return give_boxed<Int>(m, left, right, integer, result);
  m.value = raw(box_number(m.t, result));
  return Step::FinishNumbers;
}

// The statements set `result` from x and y.
#define INT_HANDLER(name, form, ...)                                                     \
  HANDLER(name) {                                                                        \
    return form##_operation(m, [](int64_t x, int64_t y, int64_t& result) INLINE_LAMBDA { \
      __VA_ARGS__;                                                                       \
      return true;                                                                       \
    });                                                                                  \
  }
#define INT_HANDLERS(name, ...) INT_HANDLER(name##Digit, digit, __VA_ARGS__) INT_HANDLER(name##Word, word, __VA_ARGS__)

// clang-format off
INT_HANDLERS(Add, result = x + y)
INT_HANDLERS(Subtract, result = x - y)
INT_HANDLERS(And, result = x & y)
INT_HANDLERS(Or, result = x | y)
INT_HANDLERS(Xor, result = x ^ y)
INT_HANDLERS(ShiftRight, if (y < 0) return false; result = x >> (y < 63 ? y : 63))
INT_HANDLER(ShiftLeftDigit, digit, if (y > 32) return false; result = x << y)
INT_HANDLER(ShiftLeftWord, word, if (y < 0 || y > __builtin_clrsbll(x)) return false; result = x << y)
INT_HANDLER(MultiplyDigit, digit, result = x * y)
INT_HANDLER(MultiplyWord, word, if (__builtin_mul_overflow(x, y, &result)) return false)
INT_HANDLER(FloorDivideDigit, digit, if (y == 0) return false; result = uint32_t(x) / uint32_t(y))
INT_HANDLER(FloorDivideWord, word, if (y == 0) return false; result = x / y - (x % y != 0 && (x ^ y) < 0 ? 1 : 0))
INT_HANDLER(RemainderDigit, digit, if (y == 0) return false; result = uint32_t(x) % uint32_t(y))
INT_HANDLER(RemainderWord, word, if (y == 0) return false; result = x % y;
            result += result != 0 && (result ^ y) < 0 ? y : 0)
// clang-format on

// An int of one digit converts exactly, so it may stand in for a float.
IMUGI_INLINE bool read_real(Thread& t, Object* operand, double& number) {
  if (operand->type == t.types.floating) {
    number = operand->as<Float>().value;
    return true;
  }
  if (operand->type != t.types.integer || !operand->as<Int>().is_compact()) return false;
  number = static_cast<double>(operand->as<Int>().compact_value());
  return true;
}

#define FLOAT_HANDLERS(name, operation, divides)                                   \
  HANDLER(name##Float) {                                                           \
    Object *left = m.a(), *right = m.b();                                          \
    Type* floating = m.t.types.floating;                                           \
    GUARD(left->type == floating && right->type == floating);                      \
    double x = left->as<Float>().value, y = right->as<Float>().value;              \
    GUARD(!(divides) || y != 0);                                                   \
    return give_boxed<Float>(m, left, right, floating, x operation y);             \
  }                                                                                \
  HANDLER(name##Real) {                                                            \
    Object *left = m.a(), *right = m.b();                                          \
    Type* floating = m.t.types.floating;                                           \
    double x = 0, y = 0;                                                           \
    GUARD(read_real(m.t, left, x) && read_real(m.t, right, y));                    \
    GUARD((divides) ? y != 0 : left->type == floating || right->type == floating); \
    return give_boxed<Float, true>(m, left, right, floating, x operation y);       \
  }

FLOAT_HANDLERS(Add, +, false)
FLOAT_HANDLERS(Subtract, -, false)
FLOAT_HANDLERS(Multiply, *, false)
FLOAT_HANDLERS(Divide, /, true)

// `text = text + more` grows the string in place when nothing else holds it.
HANDLER(AddStr) {
  Object *left = m.a(), *right = m.b();
  GUARD(left->type == m.t.types.str && right->type == m.t.types.str);
  bool replaces_left = m.has(I::kStoresLocal) && m.ip->dst == m.ip->a;
  if (left == right || !(replaces_left || m.has(I::kOwnsA)))
    return m.finish_binary(left, right, raw(Str::concat(m.t, left->as<Str>(), right->as<Str>())));
  bool failed = Str::append(m.t, reinterpret_cast<Ref<Str>&>(m.reg(m.ip->a)), right->as<Str>()).failed();
  m.release_operand(I::kOwnsB, right);
  if (UNLIKELY(failed)) return m.finish_unary(m.a(), nullptr);
  return replaces_left ? m.next() : m.give(m.a());
}

IMUGI_INLINE Step any_arithmetic(auto& m) {
  Object *left = m.a(), *right = m.b();
  m.save_ip();
  return m.finish_binary(left, right, raw(specialise_and_compute(m.t, *m.ip, *left, *right)));
}

HANDLER(Add) { return any_arithmetic(m); }
HANDLER(Subtract) { return any_arithmetic(m); }
HANDLER(Multiply) { return any_arithmetic(m); }
HANDLER(Divide) { return any_arithmetic(m); }
HANDLER(FloorDivide) { return any_arithmetic(m); }
HANDLER(Remainder) { return any_arithmetic(m); }
HANDLER(Power) { return any_arithmetic(m); }
HANDLER(MatrixMultiply) { return any_arithmetic(m); }
HANDLER(And) { return any_arithmetic(m); }
HANDLER(Or) { return any_arithmetic(m); }
HANDLER(Xor) { return any_arithmetic(m); }
HANDLER(ShiftLeft) { return any_arithmetic(m); }
HANDLER(ShiftRight) { return any_arithmetic(m); }

HANDLER(Negate) {
  Object* operand = m.a();
  m.save_ip();
  if (operand->type == m.t.types.floating)
    return m.finish_unary(operand, raw(Float::make(m.t, -operand->as<Float>().value)));
  if (operand->type == m.t.types.integer && operand->as<Int>().is_compact())
    return m.finish_unary(operand, raw(Int::make(m.t, -operand->as<Int>().compact_value())));
  return m.finish_unary(operand, raw(unary_operation(m.t, *operand, UnaryOp::Negative)));
}

}  // namespace imugi
