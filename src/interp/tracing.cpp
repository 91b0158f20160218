#include "interp/tracing.h"

#include "object/exception.h"
#include "object/native_function.h"
#include "object/protocols.h"

namespace imugi {

namespace {

Result<Ref<>> call_tracer(Thread& t, Frame& frame, Ref<> tracer, Literal event, Object* argument) {
  FrameObject& object = *TRY(frame_object(t, frame));
  if (object.locals_shown) TRY(frame_locals(t, frame));
  object.traced_line = frame.line();
  ++t.tracer_depth;
  t.tracing_changed();
  Ref<> result = call(t, *tracer, object, t.name(event), argument).or_null();
  --t.tracer_depth;
  t.tracing_changed();
  object.traced_line = 0;
  if (std::exchange(object.locals_shown, false)) store_frame_locals(t, frame, true);
  if (!result) return Failure{};
  return result;
}

// The thread's function hears of a call; what that returns hears of the rest. One that raises is switched off.
Result<void> tell_trace_function(Thread& t, Frame& frame, Literal event, Object* argument, bool is_call = false) {
  if (!t.tracing || !t.trace_function) return {};
  Ref<> tracer = is_call ? retain(t.trace_function) : frame.object != nullptr ? retain(frame.object->trace) : nullptr;
  if (!tracer || t.is_none(*tracer)) return {};
  Ref<> result = call_tracer(t, frame, std::move(tracer), event, argument).or_null();
  if (!result) {
    t.trace_function = nullptr;
    t.tracing_changed();
    if (frame.object != nullptr) frame.object->trace = nullptr;
    return Failure{};
  }
  if (!t.is_none(*result)) frame.object->trace = std::move(result);
  return {};
}

Result<void> tell_profile_function(Thread& t, Frame& frame, Literal event, Object* argument) {
  if (!t.tracing || !t.profile_function) return {};
  if (call_tracer(t, frame, retain(t.profile_function), event, argument).or_null()) return {};
  t.profile_function = nullptr;
  t.tracing_changed();
  return Failure{};
}

template <class Report>
void keeping_error(Thread& t, Report&& report) {
  Ref<Exception> pending = t.take_error();
  if (!report(*pending).failed()) (void)t.restore_error(std::move(pending));
}

}  // namespace

Result<Instruction*> report_instruction(Thread& t, Frame& frame, Instruction* trace) {
  Executable& plain = executable_of(frame);
  int previous_unit = plain.site(std::exchange(frame.ip, trace)).code_unit;
  int unit = plain.site(trace).code_unit;
  if (!t.tracing || frame.object == nullptr || !frame.object->trace || unit < frame.code->first_traceable)
    return trace + 1;
  FrameObject& object = *frame.object;
  Instruction* previous = plain.instruction_at(previous_unit);
  int previous_line = previous_unit <= frame.code->first_traceable ? -1
                      : previous->op() == Op::Trace                ? previous->imm
                                                                   : frame.code->line_at(previous_unit);
  bool loops = unit < previous_unit && trace[1].op() != Op::Send;
  if (trace->imm != -1 && object.trace_lines && (trace->imm != previous_line || loops)) {
    object.in_line_event = true;
    Result<void> told = tell_trace_function(t, frame, "line", nullptr);
    object.in_line_event = false;
    TRY(told);
    // A jump has left the frame at its target, whose line is not reported again.
    if (frame.ip != trace) return const_cast<Instruction*>(frame.ip) + (frame.ip->op() == Op::Trace ? 1 : 0);
  }
  if (object.trace_opcodes) TRY(tell_trace_function(t, frame, "opcode", nullptr));
  return trace + 1;
}

Result<void> report_call(Thread& t, Frame& frame) {
  TRY(tell_trace_function(t, frame, "call", nullptr, true));
  return tell_profile_function(t, frame, "call", nullptr);
}

Result<void> report_return(Thread& t, Frame& frame, Object& value) {
  TRY(tell_trace_function(t, frame, "return", &value));
  return tell_profile_function(t, frame, "return", &value);
}

void report_exception(Thread& t, Frame& frame) {
  keeping_error(t, [&](Exception& exception) -> Result<void> {
    return tell_trace_function(t, frame, "exception",
                               TRY(tuple_of(t, exception.type, exception, exception.traceback)).get());
  });
}

void report_unwinding(Thread& t, Frame& frame) {
  keeping_error(t, [&](Exception&) { return tell_trace_function(t, frame, "return", nullptr); });
  keeping_error(t, [&](Exception&) { return tell_profile_function(t, frame, "return", nullptr); });
}

void report_throw(Thread& t, Frame& frame) {
  keeping_error(t, [&](Exception&) { return report_call(t, frame); });
}

Result<Ref<>> call_and_report(Thread& t, Frame& frame, Object& callee, const Args& args) {
  bool is_descriptor = callee.type == t.types.method_descriptor && args.count > 0;
  if (!t.tracing || !t.profile_function || !(is_descriptor || is<NativeFunction>(callee)))
    return call_with(t, callee, args);
  Ref<> function =
      is_descriptor ? TRY(callee.type->slots.descriptor_get(t, callee, &args[0], args[0].type)) : retain(callee);
  TRY(tell_profile_function(t, frame, "c_call", function.get()));
  Ref<> result = call_with(t, *function, is_descriptor ? args.without_first() : args).or_null();
  if (!result) {
    keeping_error(t, [&](Exception&) { return tell_profile_function(t, frame, "c_exception", function.get()); });
    return Failure{};
  }
  TRY(tell_profile_function(t, frame, "c_return", function.get()));
  return result;
}

}  // namespace imugi
