// Passing between the interpreter and machine code.
//
// A function's entry takes (thread, function, arguments, count). It takes the arguments over, and borrows the function.
// With a count of kAllParameters they are already bound, one for each parameter. A suspended generator's entry takes
// (thread, generator, sent) and borrows both. Either gives an owned result, or kRaised.
#pragma once

#include "interp/frames.h"
#include "object/jit.h"

namespace imugi {

inline constexpr int kAllParameters = -1;
inline constexpr uintptr_t kRaised = 1;
// Machine code counts its calls against the recursion limit without checking each, so it keeps this far from it.
inline constexpr int kRecursionMargin = 24;

uintptr_t call_interpreted(Thread& t, Function& function, Object** arguments, int count);
uintptr_t resume_interpreted(Thread& t, Generator& generator, Object& sent);

// For a frame that is about to start, or to be resumed, and whose countdown has run out. True if it has machine code.
bool tell_of_call(Thread& t, Frame& frame);
bool tell_of_resumption(Thread& t, Frame& frame);

IMUGI_INLINE bool may_run_compiled(Thread& t) {
  return t.recursion_remaining > kRecursionMargin && !t.poll_due() &&
         reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()) > t.compiled_stack_limit;
}

IMUGI_INLINE bool is_compiled(const Code& code) {
  return code.entry != reinterpret_cast<const void*>(call_interpreted);
}

IMUGI_INLINE InlineCache& gate_of(Frame& suspended) { return const_cast<Instruction*>(suspended.ip)->cache(); }

IMUGI_INLINE bool is_compiled(const InlineCache& gate) {
  return gate.pointer != reinterpret_cast<const void*>(resume_interpreted);
}

IMUGI_INLINE Object* object_or_null(uintptr_t result) {
  return result == kRaised ? nullptr : reinterpret_cast<Object*>(result);
}

IMUGI_INLINE uintptr_t object_or_raised(Object* result) {
  return result == nullptr ? kRaised : reinterpret_cast<uintptr_t>(result);
}

// Counts a resumption, and says whether machine code is to make it.
IMUGI_INLINE bool resumes_compiled(Thread& t, Frame& frame) {
  InlineCache& gate = gate_of(frame);
  if (--gate.countdown >= 0) [[likely]]
    return false;
  gate.countdown = 0;
  return (is_compiled(gate) || tell_of_resumption(t, frame)) && may_run_compiled(t);
}

IMUGI_INLINE Object* resume_compiled(Thread& t, Generator& generator, Object& sent) {
  return object_or_null(t.interpreter.jit->enter(&t, &generator, &sent, 0, gate_of(generator.frame()).pointer));
}

// The same two for a frame that has been opened. Machine code takes its parameters over, and the frame is gone after.
IMUGI_INLINE bool starts_compiled(Thread& t, Frame& frame) {
  frame.code->executables[0]->countdown = 0;
  return (is_compiled(*frame.code) || tell_of_call(t, frame)) && frame.locals == nullptr && may_run_compiled(t);
}

IMUGI_INLINE Object* call_compiled(Thread& t, Frame& frame) {
  Code& code = *frame.code;
  uintptr_t result =
      t.interpreter.jit->enter(&t, frame.function, frame.registers, code.executables[0]->simple_arity, code.entry);
  close_plain_frame(t, frame, 0);
  return object_or_null(result);
}

inline int parameter_count(const Code& code) {
  return code.argument_count + code.keyword_only_count + ((code.flags & code_flag::kVarArgs) != 0 ? 1 : 0) +
         ((code.flags & code_flag::kVarKeywords) != 0 ? 1 : 0);
}

}  // namespace imugi
