// The operands of a call.
//
// A call names its callee in `a` and its arguments in its list. After LoadMethod the callee may be null, and the first
// listed value is then the real one. The temporaries from `c` on are the call's own, as on CPython's stack.
#pragma once

#include "interp/general.h"
#include "interp/machine.h"

namespace imugi {

template <class M>
struct CallOperands {
  IMUGI_INLINE explicit CallOperands(M& machine)
      : m(machine), callee(m.a()), listed(m.ip->list()), count(m.ip->b), owns_callee(m.has(I::kOwnsA)) {
    if (UNLIKELY(callee == nullptr)) {
      owns_callee = (*listed & I::kListedFlag) != 0;
      callee = m.listed(*listed++);
      --count;
    }
  }

  IMUGI_INLINE Object* operator[](size_t index) const { return m.listed(listed[index]); }
  IMUGI_INLINE bool has_keywords() const { return m.ip->imm >= 0; }
  IMUGI_INLINE Tuple* keywords() const {
    return has_keywords() ? &m.frame->code->constants->items[m.ip->imm]->template as<Tuple>() : nullptr;
  }
  // Where the arguments can be put in a row: they end where CPython's would. The place before the first is free once
  // the callee has been read.
  IMUGI_INLINE Object** row() const { return &m.reg(m.ip->c + 2 + (has_self() ? -1 : 0)); }
  IMUGI_INLINE bool has_self() const { return m.ip->a == m.ip->c && m.a() != nullptr; }

  IMUGI_INLINE void release_callee() const {
    if (owns_callee) m.release(callee);
  }
  IMUGI_INLINE void release_arguments() const {
    unrolled(count, [&](size_t i) INLINE_LAMBDA {
      if ((listed[i] & I::kListedFlag) != 0) m.release((*this)[i]);
    });
  }
  // Ends a call whose operands are still as they were.
  IMUGI_INLINE Step finish(Object* result) const {
    release_callee();
    release_arguments();
    return m.give_unless_null(result, m.ip->width);
  }

  // Runs `call` with the arguments owned and in a row, then releases them.
  IMUGI_INLINE Step natively(auto&& call) const {
    Object** values = row();
    unrolled(count, [&](size_t i) INLINE_LAMBDA { values[i] = m.own_listed(listed[i]); });
    m.save_ip();
    Object* result = raw(call(make_args(values, count, keywords())));
    if (owns_callee) decref(callee);
    unrolled(count, [&](size_t i) INLINE_LAMBDA { decref(values[i]); });
    return give_and_poll(result, m.ip->width);
  }
  IMUGI_INLINE Step give_and_poll(Object* result, ptrdiff_t units) const {
    if (UNLIKELY(result == nullptr)) return Step::Error;
    if (LIKELY(!m.t.poll_due())) return m.give(result, units);
    m.value = result;
    return Step::PollAfterCall;
  }

  M& m;
  Object* callee;
  const uint16_t* listed;
  size_t count;
  bool owns_callee;
};

}  // namespace imugi
