// Leaving a frame: by returning, by yielding, or with an exception.

#define REPORT_RETURN()                                 \
  do {                                                  \
    SAVE_IP();                                          \
    if (report_return(t, *frame, *r[ip->a]).failed()) { \
      RELEASE(r[ip->a]);                                \
      goto error;                                       \
    }                                                   \
  } while (false)

CASE(TracedReturn) {
  REPORT_RETURN();
  // A trace function that was set during this call is to see the caller's very next line.
  if (t.tracing && frame->on_return == kStoreResult && !frame->caller->is_plain) move_to_plain(t, *frame->caller);
  goto op_Return;
}

CASE(ReturnConst) {
  value = shared(ip->constant);
  goto return_value;
}

CASE(Return) {
  value = r[ip->a];
  OWN(kOwnsA, value);
}

return_value : {
  SAVE_IP();
  if (UNLIKELY(frame->owner == Frame::Owner::Generator)) goto generator_ended;
  leave_frame(t, *frame);
  right = frame->constructed;
  uint8_t on_return = frame->on_return;
  close_frame(t, *frame);
  if (LIKELY(on_return == kStoreResult)) {
    SWITCH_TO(t.frame);
    CHECK_VALUE();
    STORE_AND_NEXT(ip->width);
  }
  if (on_return == kLeaveLoop) return value;
  SWITCH_TO(t.frame);
  if (UNLIKELY(value != t.singletons.none)) {
    if (value != nullptr) (void)raise_bad_init_result(t, *adopt(value));
    decref(right);
    goto finish_failed_call;
  }
  --value->refcount;
  value = right;
  goto finish_quick_call;
}

generator_ended : {
  uint8_t on_return = frame->on_return;
  finish_generator(t, Generator::of(*frame));
  if (on_return == kLeaveLoop) return value;
  SWITCH_TO(t.frame);
  CHECK_VALUE();
  if (on_return == kResumeSend) goto delegate_returned;
  RELEASE(value);
  goto end_of_iteration;
}

CASE(MakeGenerator) {
  SAVE_IP();
  value = frame->owner == Frame::Owner::Thread ? raw(make_generator(t, *frame)) : raw<Object>(raise_bad_operand(t));
  CHECK_VALUE();
  leave_frame(t, *frame);
  uint8_t on_return = frame->on_return;
  right = frame->constructed;
  pop_frame(t, frame);
  if (on_return == kLeaveLoop) return value;
  SWITCH_TO(t.frame);
  if (LIKELY(on_return == kStoreResult)) STORE_AND_NEXT(ip->width);
  (void)raise_bad_init_result(t, *adopt(value));
  decref(right);
  goto finish_failed_call;
}

CASE(TracedYield) {
  REPORT_RETURN();
  goto op_Yield;
}

CASE(Yield) {
  value = r[ip->a];
  OWN(kOwnsA, value);
  SAVE_IP();
  if (UNLIKELY(frame->owner != Frame::Owner::Generator)) {
    decref(value);
    (void)raise_bad_operand(t);
    goto error;
  }
  Generator& generator = Generator::of(*frame);
  generator.state = Generator::State::Suspended;
  leave_generator(t, generator);
  frame->caller = nullptr;
  if (frame->on_return == kLeaveLoop) return value;
  SWITCH_TO(t.frame);
  STORE_AND_NEXT(1);
}

// One round of `yield from` or `await`: on to the Yield with what the delegate yields, or away with its result.
CASE(Send) {
  left = r[ip->a];
  value = r[ip->b];
  SAVE_IP();
  if ((left->type == t.types.generator || left->type == t.types.coroutine) && can_resume(t, left->as<Generator>()) &&
      (value == t.singletons.none || left->as<Generator>().state == Generator::State::Suspended)) {
    enter_generator(t, left->as<Generator>(), kResumeSend);
    goto resume_generator;
  }
  {
    bool has_returned = false;
    right = value;
    value = raw(send_to_delegate(t, *left, *right, has_returned));
    decref(right);
    CHECK_VALUE();
    if (!has_returned) STORE_AND_NEXT(1);
  }
delegate_returned:
  RELEASE(std::exchange(r[ip->a], value));
  NEXT(ip->imm);
}

CASE(Raise) {
  SAVE_IP();
  if (ip->imm == 0 && t.handled_exception() != nullptr) {
    (void)t.restore_error(retain(t.handled_exception()));
    goto unwind;
  }
  (void)raise_exception(t, ip->imm >= 1 ? r[ip->a - ip->imm] : nullptr, ip->imm == 2 ? r[ip->a - 1] : nullptr);
  goto error;
}

CASE(EndAsyncFor) {
  SAVE_IP();
  if (!exception_matches(*r[ip->a - 1], t.type(exc::StopAsyncIteration))) goto op_Reraise;
  decref(r[ip->a - 1]);
  decref(r[ip->a - 2]);
  NEXT(1);
}

CASE(Reraise) {
  SAVE_IP();
  value = r[ip->a - 1];
  right = r[ip->a - 1 - ip->imm];
  if (!is<Exception>(*value)) {
    (void)raise_bad_operand(t);
    goto error;
  }
  (void)t.restore_error(retain(value->as<Exception>()));
  ip = find_handler(t, *frame,
                    ip->imm != 0 && is<Int>(*right) ? static_cast<int>(right->as<Int>().compact_value()) : -1);
  goto handle;
}

error : SAVE_IP();
record_exception(t, *frame);
unwind : ip = find_handler(t, *frame);
handle : if (ip != nullptr) DISPATCH();
ip = const_cast<Instruction*>(frame->ip);
value = nullptr;
goto return_value;
