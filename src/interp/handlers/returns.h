// Leaving a frame: by returning, by yielding, or with an exception.
#pragma once

#include "interp/handlers/call_operands.h"
#include "interp/handlers/iteration.h"
#include "interp/stack_map.h"
#include "object/exception.h"

namespace imugi {

// A return's `dst` holds the number of the code's slots.
IMUGI_INLINE Step return_value(auto& m, Object* result) {
  Frame& frame = *m.frame;
  if (UNLIKELY(frame.on_return != kStoreResult || is_looked_at(frame))) {
    m.value = result;
    return Step::Return;
  }
  leave_frame(m.t, frame);
  close_plain_frame(m.t, frame, m.ip->dst);
  auto& caller = m.switch_to(m.t.frame.known_frame());
  return caller.give(result, caller.ip->width);
}

HANDLER(Return) { return return_value(m, m.own(I::kOwnsA, m.a())); }

HANDLER(ReturnConst) { return return_value(m, shared(m.ip->constant)); }

// Completes the caller's call of a class, now that __init__ has given `result`.
IMUGI_INLINE Step finish_init(auto& caller, Object* instance, Object* result) {
  if (LIKELY(result == caller.t.singletons.none)) {
    --result->refcount;
  } else {
    if (result != nullptr) (void)raise_bad_init_result(caller.t, *adopt(result));
    decref(std::exchange(instance, nullptr));
  }
  return CallOperands(caller).finish(instance);
}

IMUGI_INLINE Step finish_delegation(auto& m, Object* result) {
  m.release(std::exchange(m.reg(m.ip->a), result));
  return m.next(m.ip->imm);
}

IMUGI_INLINE Step end_any_frame(auto& m) {
  Frame& frame = *m.frame;
  Object* result = m.value;
  uint8_t on_return = frame.on_return;
  m.save_ip();
  if (frame.owner == Frame::Owner::Generator) {
    finish_generator(m.t, Generator::of(frame));
    if (on_return == kLeaveLoop) return Step::Leave;
    auto& caller = m.switch_to(m.t.frame.known_frame());
    if (UNLIKELY(result == nullptr)) return Step::Error;
    if (on_return == kResumeSend) return finish_delegation(caller, result);
    caller.release(result);
    return end_loop(caller);
  }
  Object* instance = frame.constructed;
  leave_frame(m.t, frame);
  if (UNLIKELY(on_return == kLeaveRebuilt)) {
    end_frame(m.t, frame);
    return Step::Leave;
  }
  close_frame(m.t, frame);
  if (on_return == kLeaveLoop) return Step::Leave;
  auto& caller = m.switch_to(m.t.frame.known_frame());
  if (on_return == kFinishInit) return finish_init(caller, instance, result);
  return caller.give_unless_null(result, caller.ip->width);
}

IMUGI_INLINE bool reports_return(auto& m) {
  m.save_ip();
  if (!report_return(m.t, *m.frame, *m.a()).failed()) return true;
  m.release(m.a());
  return false;
}

HANDLER(TracedReturn) {
  if (!reports_return(m)) return Step::Error;
  // A trace function that was set during this call is to see the caller's very next line.
  Frame& frame = *m.frame;
  if (m.t.tracing && frame.on_return == kStoreResult && !caller_of(frame)->is_plain)
    move_to_plain(m.t, *caller_of(frame));
  m.value = m.own(I::kOwnsA, m.a());
  return Step::Return;
}

HANDLER(MakeGenerator) {
  Frame& frame = *m.frame;
  m.save_ip();
  if (UNLIKELY(frame.owner != Frame::Owner::Thread)) return m.fail(raise_bad_operand(m.t));
  m.value = raw(make_generator(m.t, frame));
  if (UNLIKELY(m.value == nullptr)) return Step::Error;
  uint8_t on_return = frame.on_return;
  Object* instance = frame.constructed;
  leave_frame(m.t, frame);
  if (UNLIKELY(on_return == kLeaveRebuilt)) return Step::Leave;
  pop_frame(m.t, &frame);
  if (UNLIKELY(on_return == kLeaveLoop)) return Step::Leave;
  auto& caller = m.switch_to(m.t.frame.known_frame());
  return LIKELY(on_return == kStoreResult) ? caller.give(m.value, caller.ip->width)
                                           : finish_init(caller, instance, m.value);
}

HANDLER(Yield) {
  Frame& frame = *m.frame;
  m.value = m.own(I::kOwnsA, m.a());
  m.save_ip();
  if (UNLIKELY(frame.owner != Frame::Owner::Generator)) {
    decref(m.value);
    return m.fail(raise_bad_operand(m.t));
  }
  Generator& generator = Generator::of(frame);
  generator.state = Generator::State::Suspended;
  leave_generator(m.t, generator);
  frame.caller = nullptr;
  if (frame.on_return == kLeaveLoop) return Step::Leave;
  return m.switch_to(m.t.frame.known_frame()).give(m.value);
}

HANDLER(TracedYield) { return reports_return(m) ? handle_Yield(m) : Step::Error; }

// One round of `yield from` or `await`: on to the Yield with what the delegate yields, or away with its result.
HANDLER(Send) {
  Object *delegate = m.a(), *sent = m.b();
  m.save_ip();
  if (LIKELY(delegate->type == m.t.types.generator || delegate->type == m.t.types.coroutine)) {
    auto& generator = delegate->as<Generator>();
    if (LIKELY(can_resume(m.t, generator) && sent == m.t.singletons.none)) {
      --sent->refcount;
      if (resumes_compiled(m.t, generator.frame())) {
        Object* result = resume_compiled(m.t, generator, *sent);
        if (UNLIKELY(result == nullptr)) return Step::Error;
        return generator.state == Generator::State::Finished ? finish_delegation(m, result) : m.give(result);
      }
      enter_generator(m.t, generator, kResumeSend);
      return resume_entered(m, generator, sent);
    }
    if (can_resume(m.t, generator) && generator.state == Generator::State::Suspended) {
      enter_generator(m.t, generator, kResumeSend);
      m.switch_to(&generator.frame());
      m.ip = deliver_sent_value(*m.frame, sent);
      return Step::Next;
    }
  }
  bool has_returned = false;
  Object* result = raw(send_to_delegate(m.t, *delegate, *sent, has_returned));
  decref(sent);
  if (UNLIKELY(result == nullptr)) return Step::Error;
  return has_returned ? finish_delegation(m, result) : m.give(result);
}

HANDLER(Raise) {
  m.save_ip();
  int count = m.ip->imm;
  if (count == 0 && m.t.handled_exception() != nullptr) {
    (void)m.t.restore_error(retain(m.t.handled_exception()));
    return Step::Unwind;
  }
  return m.fail(
      raise_exception(m.t, count >= 1 ? m.reg(m.ip->a - count) : nullptr, count == 2 ? m.reg(m.ip->a - 1) : nullptr));
}

IMUGI_INLINE Step go_to_handler(auto& m, int raised_at = -1) {
  if (Instruction* handler = find_handler(m.t, *m.frame, raised_at)) {
    m.ip = handler;
    return Step::Next;
  }
  m.switch_to(m.frame);
  m.value = nullptr;
  return Step::Return;
}

HANDLER(Reraise) {
  m.save_ip();
  Object* exception = m.reg(m.ip->a - 1);
  Object* lasti = m.reg(m.ip->a - 1 - m.ip->imm);
  if (!is<Exception>(*exception)) return m.fail(raise_bad_operand(m.t));
  (void)m.t.restore_error(retain(exception->as<Exception>()));
  return go_to_handler(m, m.ip->imm != 0 && is<Int>(*lasti) ? static_cast<int>(lasti->as<Int>().compact_value()) : -1);
}

HANDLER(EndAsyncFor) {
  m.save_ip();
  if (!exception_matches(*m.reg(m.ip->a - 1), m.t.type(exc::StopAsyncIteration))) return handle_Reraise(m);
  decref(m.reg(m.ip->a - 1));
  decref(m.reg(m.ip->a - 2));
  return m.next();
}

}  // namespace imugi
