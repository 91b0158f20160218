// The events of sys.settrace() and sys.setprofile(). Only the plain lowering reports lines, calls and returns.
#pragma once

#include "regcode/executable.h"

namespace imugi {

// Before each stack instruction. Gives the instruction to go on with, which a trace function may have chosen.
Result<Instruction*> report_instruction(Thread& t, Frame& frame, Instruction* trace);
Result<void> report_call(Thread& t, Frame& frame);
Result<void> report_return(Thread& t, Frame& frame, Object& value);
// These three have an exception pending, which an error in the trace function replaces.
void report_exception(Thread& t, Frame& frame);
void report_unwinding(Thread& t, Frame& frame);
void report_throw(Thread& t, Frame& frame);
// Calls anything, and tells a profile function if it is native.
Result<Ref<>> call_and_report(Thread& t, Frame& frame, Object& callee, const Args& args);

// The setter of f_lineno.
Result<void> jump_to_line(Thread& t, Frame& frame, int line);

}  // namespace imugi
