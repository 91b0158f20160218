// Tests and jumps.
#pragma once

#include "interp/handlers/arithmetic.h"
#include "interp/stack_map.h"
#include "regcode/identity_audit.h"
#include "types/int/arithmetic.h"
#include "types/set/set.h"

namespace imugi {

IMUGI_INLINE CompareOp comparison_of(const Instruction& instruction) {
  return static_cast<CompareOp>(instruction.c & 0xff);
}

template <class T>
IMUGI_INLINE uint16_t outcome_of(T left, T right) {
  return outcome::kLess << ((left >= right ? 1 : 0) + (left > right ? 1 : 0));
}

IMUGI_INLINE uint16_t outcome_of_reals(double left, double right) {
  return __builtin_isunordered(left, right) ? outcome::kUnordered : outcome_of(left, right);
}

IMUGI_INLINE Result<bool> truth_of(Thread& t, Object& object) {
  Kind kind = object.type->exact_kind;
  if (kind == Kind::Int || (kind >= Kind::Str && kind <= Kind::Set)) return object.as<VarObject>().size != 0;
  const Slots& slots = object.type->slots;
  if (slots.truth == nullptr && slots.length == nullptr) return true;
  return is_true_slowly(t, object);
}

IMUGI_INLINE Result<bool> is_member(Thread& t, Object& item, Object& container) {
  if (container.type == t.types.dict) return TRY(container.as<Dict>().get(t, item)) != nullptr;
  if (container.type->exact_kind == Kind::Set && !is<Set>(item)) return container.as<Set>().contains(t, item);
  return contains(t, container, item);
}

HANDLER(Not) {
  Object* operand = m.a();
  m.save_ip();
  Result<bool> truth = is_true(m.t, *operand);
  return m.finish_unary(operand, truth.failed() ? nullptr : m.boolean(!truth.take()));
}

HANDLER(Compare) {
  Object *left = m.a(), *right = m.b();
  Type* type = left->type == right->type ? left->type : nullptr;
  uint16_t found = 0;
  if (type == m.t.types.integer && left->as<Int>().is_compact() && right->as<Int>().is_compact()) {
    found = outcome_of(left->as<Int>().compact_value(), right->as<Int>().compact_value());
  } else if (type == m.t.types.floating) {
    found = outcome_of_reals(left->as<Float>().value, right->as<Float>().value);
  } else {
    m.save_ip();
    if (type != m.t.types.str)
      return m.finish_binary(left, right, raw(compare(m.t, *left, *right, comparison_of(*m.ip))));
    return m.finish_binary(left, right, m.boolean(compare_truth(m.t, *left, *right, comparison_of(*m.ip)).take()));
  }
  m.release_numbers(left, right);
  return m.give(m.boolean((m.ip->c & found) != 0));
}

HANDLER(Is) {
  Object *left = m.a(), *right = m.b();
  return m.finish_binary(left, right, m.boolean((left == right) == m.has(I::kSense)));
}

// Comes before an `is` in code that is being audited, and leaves the operands to it.
HANDLER(AuditIs) {
  if (!may_be_equal_values(*m.a(), *m.b())) return m.next();
  m.save_ip();
  return m.next_unless_failed(audit_identity_test(m.t, *m.frame, *m.a(), *m.b()));
}

HANDLER(In) {
  Object *left = m.a(), *right = m.b();
  m.save_ip();
  Result<bool> found = is_member(m.t, *left, *right);
  return m.finish_binary(left, right, found.failed() ? nullptr : m.boolean(found.take() == m.has(I::kSense)));
}

HANDLER(Jump) { return m.next(m.ip->imm); }

HANDLER(Loop) { return m.jump_back(); }

IMUGI_INLINE Step poll_at_loop(auto& m) {
  m.save_ip();
  if (m.t.poll().failed()) return Step::Error;
  if (!m.t.tracing || m.frame->is_plain) return m.next(m.ip->imm);
  m.ip = move_to_plain_at_loop(m.t, *m.frame);
  return Step::Next;
}

IMUGI_INLINE Step jump_on_answer(auto& m, Result<bool> answer) {
  return UNLIKELY(answer.failed()) ? Step::Error : m.jump_if(answer.take() == m.has(I::kSense));
}

HANDLER(JumpIf) {
  Object* operand = m.a();
  const Singletons& singletons = m.t.singletons;
  if (operand == singletons.booleans[1]) {
    operand->refcount -= m.has(I::kOwnsA) ? 1 : 0;
    return m.jump_if(m.has(I::kSense));
  }
  if (operand == singletons.booleans[0] || operand == singletons.none) {
    operand->refcount -= m.has(I::kOwnsA) ? 1 : 0;
    return m.jump_if(!m.has(I::kSense));
  }
  m.save_ip();
  Result<bool> truth = truth_of(m.t, *operand);
  m.release_operand(I::kOwnsA, operand);
  return jump_on_answer(m, truth);
}

HANDLER(JumpIfNone) {
  Object* operand = m.a();
  if (operand == m.t.singletons.none) {
    operand->refcount -= m.has(I::kOwnsA) ? 1 : 0;
    return m.jump_if(m.has(I::kSense));
  }
  m.release_operand(I::kOwnsA, operand);
  return m.jump_if(!m.has(I::kSense));
}

HANDLER(JumpIfIs) {
  Object *left = m.a(), *right = m.b();
  m.release_operands(left, right);
  return m.jump_if((left == right) == m.has(I::kSense));
}

HANDLER(JumpIfIn) {
  Object *left = m.a(), *right = m.b();
  m.save_ip();
  Result<bool> found = is_member(m.t, *left, *right);
  m.release_operands(left, right);
  return jump_on_answer(m, found);
}

HANDLER(JumpIfCompare) {
  Object *left = m.a(), *right = m.b();
  m.save_ip();
  m.specialise(specialised_comparison(m.t, *m.ip, *left, *right));
  Result<bool> answer = compare_truth(m.t, *left, *right, comparison_of(*m.ip));
  m.release_operands(left, right);
  return jump_on_answer(m, answer);
}

// These six are for ints, and are named for when they jump.
IMUGI_INLINE Step jump_on_ints(auto& m, auto holds) {
  Object *left = m.a(), *right = m.b();
  GUARD(left->type == m.t.types.integer && (m.kBIsDigit || right->type == m.t.types.integer));
  Int &x = left->as<Int>(), &y = right->as<Int>();
  bool jumps = LIKELY(static_cast<size_t>(x.size | (m.kBIsDigit ? 0 : y.size)) <= 1) ? holds(x.digits[0], y.digits[0])
               : x.size != y.size                                                    ? holds(x.size, y.size)
                                                                                     : holds(compare_ints(x, y), 0);
  m.release_numbers(left, right);
  return m.jump_if(jumps);
}

HANDLER(JumpIfLess) { return jump_on_ints(m, std::less<>()); }
HANDLER(JumpIfLessEqual) { return jump_on_ints(m, std::less_equal<>()); }
HANDLER(JumpIfEqual) { return jump_on_ints(m, std::equal_to<>()); }
HANDLER(JumpIfNotEqual) { return jump_on_ints(m, std::not_equal_to<>()); }
HANDLER(JumpIfGreater) { return jump_on_ints(m, std::greater<>()); }
HANDLER(JumpIfGreaterEqual) { return jump_on_ints(m, std::greater_equal<>()); }

HANDLER(JumpIfCompareFloat) {
  Object *left = m.a(), *right = m.b();
  double x = 0, y = 0;
  GUARD(read_real(m.t, left, x) && read_real(m.t, right, y));
  bool jumps = (m.ip->c & outcome_of_reals(x, y)) != 0;
  m.release_numbers(left, right);
  return m.jump_if(jumps);
}

HANDLER(JumpIfCompareStr) {
  Object *left = m.a(), *right = m.b();
  GUARD(left->type == m.t.types.str && right->type == m.t.types.str);
  bool jumps = (m.ip->c & (left->as<Str>().equals(right->as<Str>()) ? outcome::kEqual : outcome::kLess)) != 0;
  m.release_operands(left, right);
  return m.jump_if(jumps);
}

}  // namespace imugi
