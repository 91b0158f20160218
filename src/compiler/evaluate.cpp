#include "compiler/evaluate.h"

#include "base/utf8.h"

namespace imugi {
namespace {

using ast::Operator;
using ValueKind = Constant::Kind;

constexpr int64_t kMaxIntBits = 128, kMaxTupleSize = 256, kMaxTextSize = 4096, kMaxTotalItems = 1024;

std::optional<ComplexValue> as_complex(const Constant& number) {
  if (!number.is_integer()) return ComplexValue{number.real(), number.is(ValueKind::Complex) ? number.imag() : 0};
  std::optional<double> value = number.integer().to_double();
  return value ? std::optional(ComplexValue{*value, 0}) : std::nullopt;
}

const Constant* complex_operation(ConstantPool& pool, Operator op, ComplexValue a, ComplexValue b) {
  if (op == Operator::Add || op == Operator::Sub || op == Operator::Mult)
    return pool.complex(op == Operator::Add ? a + b : op == Operator::Sub ? a - b : a * b);
  if (op != Operator::Div && op != Operator::Pow) return nullptr;
  auto result = op == Operator::Div ? complex_divide(a, b) : complex_power(a, b);
  return result.error == MathError::None ? pool.complex(result.value) : nullptr;
}

const Constant* float_operation(ConstantPool& pool, Operator op, double a, double b) {
  switch (op) {
    case Operator::Add: return pool.real(a + b);
    case Operator::Sub: return pool.real(a - b);
    case Operator::Mult: return pool.real(a * b);
    case Operator::Div: return b == 0 ? nullptr : pool.real(a / b);
    case Operator::FloorDiv: return b == 0 ? nullptr : pool.real(float_floor_divide(a, b));
    case Operator::Mod: return b == 0 ? nullptr : pool.real(float_modulo(a, b));
    case Operator::Pow: {
      auto result = float_power(a, b);
      if (result.error == MathError::NeedsComplex) return complex_operation(pool, op, {a, 0}, {b, 0});
      return result.error == MathError::None ? pool.real(result.value) : nullptr;
    }
    default: return nullptr;
  }
}

std::optional<BigInt> integer_operation(Operator op, const BigInt& a, const BigInt& b) {
  auto bits = static_cast<int64_t>(a.bit_length());
  int64_t count = b.to_int64().value_or(b.is_negative() ? -1 : INT64_MAX);
  bool either_is_zero = a.is_zero() || b.is_zero();
  switch (op) {
    case Operator::Add: return a + b;
    case Operator::Sub: return a - b;
    case Operator::BitAnd: return a & b;
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    case Operator::Mult:
      if (either_is_zero || a.bit_length() + b.bit_length() <= kMaxIntBits) return a * b;
      break;
    case Operator::FloorDiv:
      if (!b.is_zero()) return a.floor_divide(b);
      break;
    case Operator::Mod:
      if (!b.is_zero()) return a.modulo(b);
      break;
    case Operator::Pow:
      if (either_is_zero) return BigInt(b.is_zero() ? 1 : 0);
      if (bits <= kMaxIntBits / count) return a.power(count);
      break;
    case Operator::LShift:
      if (count >= 0 && either_is_zero) return a;
      if (count >= 0 && bits <= kMaxIntBits - count) return a << count;
      break;
    case Operator::RShift:
      if (count >= 0) return a >> std::min(count, bits + 1);
      break;
    default: break;
  }
  return std::nullopt;
}

const Constant* number_operation(ConstantPool& pool, Operator op, const Constant& left, const Constant& right) {
  if (left.is_integer() && right.is_integer() && !(op == Operator::Pow && right.is_negative())) {
    if (op == Operator::Div) {
      std::optional<double> quotient = right.is_truthy() ? left.integer().true_divide(right.integer()) : std::nullopt;
      return quotient ? pool.real(*quotient) : nullptr;
    }
    std::optional<BigInt> result = integer_operation(op, left.integer(), right.integer());
    if (!result) return nullptr;
    bool is_logical =
        op >= Operator::BitOr && op <= Operator::BitAnd && !left.is(ValueKind::Int) && !right.is(ValueKind::Int);
    return is_logical ? pool.boolean(!result->is_zero()) : pool.integer(*result);
  }
  std::optional<ComplexValue> a = as_complex(left), b = as_complex(right);
  if (!a || !b) return nullptr;
  if (left.is(ValueKind::Complex) || right.is(ValueKind::Complex)) return complex_operation(pool, op, *a, *b);
  return float_operation(pool, op, a->real, b->real);
}

bool is_sequence(const Constant& value) { return value.kind() >= ValueKind::Str && value.kind() <= ValueKind::Tuple; }

int64_t sequence_length(const Constant& value) {
  return static_cast<int64_t>(value.is(ValueKind::Tuple) ? value.items().size()
                              : value.is(ValueKind::Str) ? utf8::length(value.text())
                                                         : value.text().size());
}

// What remains of `budget` after counting the items of nested collections; negative once it runs out.
int64_t budget_after(const Constant& value, int64_t budget) {
  if (!value.is(ValueKind::Tuple) && !value.is(ValueKind::FrozenSet)) return budget;
  budget -= std::ssize(value.items());
  for (const Constant* item : value.items()) {
    if (budget >= 0) budget = budget_after(*item, budget);
  }
  return budget;
}

const Constant* repeat_sequence(ConstantPool& pool, const Constant& sequence, const Constant& factor) {
  std::optional<int64_t> count = factor.integer().to_int64();
  int64_t length = sequence_length(sequence);
  if (!count || length == 0) return count ? &sequence : nullptr;
  if (*count < 0 || *count > (sequence.is(ValueKind::Tuple) ? kMaxTupleSize : kMaxTextSize) / length) return nullptr;
  if (*count > 0 && budget_after(sequence, kMaxTotalItems / *count) < 0) return nullptr;
  std::string payload;
  for (int64_t i = 0; i < *count; ++i) payload += sequence.text();
  return pool.intern(sequence.kind(), payload);
}

}  // namespace

const Constant* evaluate_unary(ConstantPool& pool, ast::UnaryOperator op, const Constant& operand) {
  using enum ast::UnaryOperator;
  if (op == Not) return pool.boolean(!operand.is_truthy());
  if (operand.is_integer())
    return pool.integer(op == Invert ? ~operand.integer() : op == USub ? -operand.integer() : operand.integer());
  if (!operand.is_number() || op == Invert) return nullptr;
  if (op == UAdd) return &operand;
  return operand.is(ValueKind::Float) ? pool.real(-operand.real()) : pool.complex({-operand.real(), -operand.imag()});
}

const Constant* evaluate_binary(ConstantPool& pool, Operator op, const Constant& left, const Constant& right) {
  if (left.is_number() && right.is_number()) return number_operation(pool, op, left, right);
  // A sequence's payload is just its items in a row, whatever their type.
  if (op == Operator::Add && is_sequence(left) && left.kind() == right.kind())
    return pool.intern(left.kind(), std::string(left.text()).append(right.text()));
  if (op == Operator::Mult && is_sequence(left) && right.is_integer()) return repeat_sequence(pool, left, right);
  if (op == Operator::Mult && is_sequence(right) && left.is_integer()) return repeat_sequence(pool, right, left);
  return nullptr;
}

const Constant* evaluate_subscript(ConstantPool& pool, const Constant& sequence, const Constant& index) {
  if (!is_sequence(sequence) || !index.is_integer()) return nullptr;
  int64_t length = sequence_length(sequence), at = index.integer().to_int64().value_or(length);
  if (at < 0) at += length;
  if (at < 0 || at >= length) return nullptr;
  if (sequence.is(ValueKind::Tuple)) return sequence.items()[at];
  if (sequence.is(ValueKind::Bytes)) return pool.integer(static_cast<uint8_t>(sequence.text()[at]));
  return pool.str(utf8::from_utf32(utf8::to_utf32(sequence.text()).substr(at, 1)));
}

}  // namespace imugi
