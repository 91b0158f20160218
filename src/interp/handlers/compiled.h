// Going on in machine code, when a countdown has run out.
#pragma once

#include "interp/handlers/returns.h"
#include "interp/tiering.h"

namespace imugi {

// The current frame has just been entered.
IMUGI_INLINE Step start_hot_call(auto& m) {
  Frame& frame = *m.frame;
  if (!starts_compiled(m.t, frame)) return Step::Next;
  uint8_t on_return = frame.on_return;
  Object* instance = frame.constructed;
  leave_frame(m.t, frame);
  Object* result = call_compiled(m.t, frame);
  auto& caller = m.switch_to(m.t.frame.known_frame());
  if (on_return == kFinishInit) return finish_init(caller, instance, result);
  return caller.give_unless_null(result, caller.ip->width);
}

// The current instruction is a backward jump that is being taken. Machine code leaves the frame ready to go on.
IMUGI_INLINE Step take_hot_loop(auto& m) {
  Jit* jit = m.t.interpreter.jit.get();
  m.ip->dst = UINT16_MAX;
  m.save_ip();
  const void* code = jit != nullptr && !m.frame->is_plain ? jit->loop_is_hot(m.t, *m.frame, *m.ip) : nullptr;
  if (code == nullptr || !may_run_compiled(m.t)) return m.next(m.ip->imm);
  uintptr_t outcome = jit->enter(&m.t, m.frame, nullptr, 0, code);
  m.switch_to(m.frame);
  return outcome == kRaised ? Step::Error : Step::Next;
}

}  // namespace imugi
