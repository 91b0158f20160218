// Calls that stay inside the loop: of a Python function, a bound method or a class with a Python __init__.
#pragma once

#include "interp/caches.h"
#include "interp/handlers/call_operands.h"
#include "interp/stack_map.h"
#include "interp/tracing.h"

namespace imugi {

IMUGI_INLINE Step enter(auto& m, Frame* callee, OnReturn on_return) {
  enter_frame(m.t, *callee, on_return);
  return m.start(callee);
}

// A frame for a warm function whose parameters the call fills by position, after `self` if kBound; otherwise null.
// The frame takes the listed operands over, or only copies them, and is given no reference to the function.
template <bool kBound, bool kTakesOperands>
IMUGI_INLINE Frame* open_simple_frame(const auto& call, Function& function, Object* self) {
  auto& m = call.m;
  Executable* executable = function.code->executables[0];
  if (UNLIKELY(executable == nullptr || call.has_keywords() || !has_room_for(m.t, *executable))) return nullptr;
  size_t filled = call.count + (kBound ? 1 : 0);
  Size missing = executable->simple_arity - static_cast<Size>(filled);
  if (UNLIKELY(missing != 0) && (missing < 0 || !function.defaults || missing > function.defaults->size))
    return nullptr;
  Frame* callee = push_fitting_frame(m.t, *executable);
  Object** slots = callee->registers;
  if (kBound) *slots++ = shared(self);
  unrolled(call.count,
           [&](size_t i) INLINE_LAMBDA { slots[i] = kTakesOperands ? m.own_listed(call.listed[i]) : shared(call[i]); });
  for (; UNLIKELY(missing > 0); --missing) callee->registers[filled++] = shared(function.defaults->end()[-missing]);
  prepare_frame(*callee, function, *executable, filled);
  return callee;
}

// The same through the general binding. The frame has its own references to everything; null means failure.
IMUGI_INLINE Frame* open_any_frame(const auto& call, Function& function, Object* self) {
  Object** values = call.row();
  for (size_t i = 0; i < call.count; ++i) values[i] = call[i];
  size_t extra = self != nullptr ? 1 : 0;
  Object* displaced = std::exchange(values[-1], self);
  Frame* opened = open_frame(call.m.t, function, make_args(values - extra, call.count + extra, call.keywords())).take();
  values[-1] = displaced;
  return opened;
}

IMUGI_INLINE Step call_in_general(auto& m, Function& function, Object* self) {
  CallOperands call(m);
  Frame* callee = open_any_frame(call, function, self);
  call.release_callee();
  call.release_arguments();
  return UNLIKELY(callee == nullptr) ? Step::Error : enter(m, callee, kStoreResult);
}

// The form that is chosen is sure to accept this very call.
HANDLER(Call) {
  CallOperands call(m);
  m.save_ip();
  m.ip->become(specialised_call(m.t, *m.frame, *m.ip, *call.callee, call.count != 0 ? call[0] : nullptr, call.count));
  return Step::Next;
}

HANDLER(CallPython) {
  CallOperands call(m);
  GUARD(call.callee->type == m.t.types.function);
  m.save_ip();
  auto& function = call.callee->template as<Function>();
  Frame* callee = open_simple_frame<false, true>(call, function, nullptr);
  if (UNLIKELY(callee == nullptr)) return call_in_general(m, function, nullptr);
  function.refcount += call.owns_callee ? 0 : 1;
  return enter(m, callee, kStoreResult);
}

HANDLER(CallBound) {
  CallOperands call(m);
  GUARD(is_bound_python_function(m.t, *call.callee));
  m.save_ip();
  auto& method = call.callee->template as<BoundMethod>();
  auto& function = method.function->template as<Function>();
  Frame* callee = open_simple_frame<true, true>(call, function, method.self.get());
  if (UNLIKELY(callee == nullptr)) return call_in_general(m, function, method.self.get());
  incref(&function);
  call.release_callee();
  return enter(m, callee, kStoreResult);
}

// The caller keeps its operands until __init__ returns.
HANDLER(CallClass) {
  CallOperands call(m);
  Function* init = python_initializer(m.t, *call.callee);
  GUARD(init != nullptr);
  m.save_ip();
  Object* instance = allocate_instance(m.t, call.callee->template as<Type>(), 0).take();
  Frame* callee = LIKELY(instance != nullptr) ? open_simple_frame<true, false>(call, *init, instance) : nullptr;
  if (LIKELY(callee != nullptr)) {
    incref(init);
  } else if (instance == nullptr || (callee = open_any_frame(call, *init, instance)) == nullptr) {
    decref_if_any(instance);
    return call.finish(nullptr);
  }
  callee->constructed = instance;
  return enter(m, callee, kFinishInit);
}

// super().name(...), together with the LoadMethodSuper that follows, and without the super object.
HANDLER(CallSuper) {
  CallOperands call(m);
  GUARD(call.callee == m.t.types.super && (call.count == 0 || call.count == 2));
  Instruction& load = m.ip[m.ip->width];
  Object* cls = call.count != 0 ? call[0] : m.reg(load.b);
  Object* self = call.count != 0 ? call[1] : m.reg(0);
  if (call.count == 0) cls = cls != nullptr && cls->type == m.t.types.cell ? cls->as<Cell>().value.get() : nullptr;
  m.save_ip();
  Object* method = cls != nullptr && self != nullptr ? super_method(m.t, *m.frame, load, *cls, *self) : nullptr;
  if (UNLIKELY(method == nullptr)) return Step::CallAnything;
  incref(method);
  incref(self);
  call.release_callee();
  call.release_arguments();
  m.reg(load.dst) = method;
  m.reg(load.dst + 1) = self;
  m.ip = &load;
  return m.next(2);
}

HANDLER(TracedCall) {
  CallOperands call(m);
  if (call.callee->type == m.t.types.function) {
    m.save_ip();
    return call_in_general(m, call.callee->template as<Function>(), nullptr);
  }
  return call.natively([&](const Args& args)
                           INLINE_LAMBDA { return call_and_report(m.t, *m.frame, *call.callee, args); });
}

// callee(*arguments, **keywords), with the three in a row from `a`.
HANDLER(CallUnpacked) {
  m.save_ip();
  Frame* callee = nullptr;
  m.value = raw(call_unpacked(m.t, *m.frame, &m.reg(m.ip->a), m.ip->imm != 0, callee));
  if (callee != nullptr) return enter(m, callee, kStoreResult);
  if (UNLIKELY(m.value == nullptr)) return Step::Error;
  return UNLIKELY(m.t.poll_due()) ? Step::PollAfterCall : m.give(m.value);
}

IMUGI_INLINE Step poll_after_call(auto& m) {
  if (m.t.poll().failed()) {
    decref(m.value);
    return Step::Error;
  }
  if (m.t.tracing && !m.frame->is_plain) move_to_plain(m.t, *m.frame);
  auto& moved = m.switch_to(m.frame);
  return moved.give(m.value, moved.ip->width);
}

HANDLER(Resume) {
  if (!m.step_is_due()) return m.next();
  m.save_ip();
  if (m.t.poll().failed()) return Step::Error;
  if (!m.t.tracing) return m.next();
  move_to_plain(m.t, *m.frame);
  return m.switch_to(m.frame).next_unless_failed(report_call(m.t, *m.frame));
}

HANDLER(TracedResume) {
  m.save_ip();
  if (m.step_is_due() && m.t.poll().failed()) return Step::Error;
  return m.next_unless_failed(report_call(m.t, *m.frame));
}

HANDLER(Trace) {
  Result<Instruction*> next = report_instruction(m.t, *m.frame, m.ip);
  m.ip = next.failed() ? const_cast<Instruction*>(m.frame->ip) : next.take();
  return next.failed() ? Step::Error : Step::Next;
}

}  // namespace imugi
