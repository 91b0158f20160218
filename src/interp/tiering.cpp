#include "interp/tiering.h"

#include "interp/general.h"

namespace imugi {

namespace {

Frame* open_taking_arguments(Thread& t, Function& function, Object** arguments, int count) {
  Executable* executable = function.code->executables[0];
  bool are_bound = count == kAllParameters || (executable != nullptr && count == executable->simple_arity);
  if (count == kAllParameters) count = parameter_count(*function.code);
  Frame* frame = nullptr;
  if (!are_bound) {
    frame = open_frame(t, function, {arguments, count}).take();
  } else if (t.recursion_remaining <= 0) {
    (void)Recursion::overflow(t, "");
  } else if ((frame = push_frame(t, executable->frame_size)) != nullptr) {
    unrolled(count, [&](size_t i) INLINE_LAMBDA { frame->registers[i] = arguments[i]; });
    incref(&function);
    prepare_frame(*frame, function, *executable, count);
    return frame;
  }
  for (int i = 0; i < count; ++i) decref(arguments[i]);
  return frame;
}

}  // namespace

uintptr_t call_interpreted(Thread& t, Function& function, Object** arguments, int count) {
  Frame* frame = open_taking_arguments(t, function, arguments, count);
  if (frame == nullptr) return kRaised;
  // Machine code that hands a call back does so for a reason that starts_compiled() also sees.
  if (--frame->code->executables[0]->countdown < 0 && starts_compiled(t, *frame))
    return object_or_raised(call_compiled(t, *frame));
  enter_frame(t, *frame, kLeaveLoop);
  return object_or_raised(execute(t, frame, false));
}

uintptr_t resume_interpreted(Thread& t, Generator& generator, Object& sent) {
  return object_or_raised(t.interpreter.hooks.resume_generator(t, generator, &sent).or_null().release());
}

bool tell_of_call(Thread& t, Frame& frame) {
  frame.code->executables[0]->countdown = INT32_MAX;
  if (t.interpreter.jit) t.interpreter.jit->call_is_hot(t, frame);
  return is_compiled(*frame.code);
}

bool tell_of_resumption(Thread& t, Frame& frame) {
  gate_of(frame).countdown = INT32_MAX;
  if (t.interpreter.jit && !frame.is_plain) t.interpreter.jit->resumption_is_hot(t, frame);
  return is_compiled(gate_of(frame));
}

}  // namespace imugi
