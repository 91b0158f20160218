// Rebuilding CPython's value stack from a frame's registers: to unwind it, or to move it to the plain lowering.
#pragma once

#include "regcode/executable.h"

namespace imugi {

inline Object** stack_of(Frame& frame) { return frame.registers + frame.code->slot_count(); }

// Puts each value that outlasts the frame's current instruction into its own temporary. Gives their number.
int settle_stack(Frame& frame);
// Releases settled values, topmost first, until `keep` are left.
void release_stack(Frame& frame, int depth, int keep);
void traverse_temporaries(Frame& frame, Visitor& visit);

// Moves a frame to the plain form of its current instruction, which has consumed its operands but stored no result.
// Without the memory for that, the frame stays as it is.
void move_to_plain(Thread& t, Frame& frame);
// The same for a backward jump that is being taken. Gives the instruction to go on with.
Instruction* move_to_plain_at_loop(Thread& t, Frame& frame);

// Adds the frame to the pending exception's traceback, and tells a trace function.
void record_exception(Thread& t, Frame& frame);
// Unwinds the stack for the pending exception. Gives the handler, with the exception pushed for it, or null once the
// frame's temporaries are all released. `raised_at` is the code unit that counts as having raised.
Instruction* find_handler(Thread& t, Frame& frame, int raised_at = -1);

}  // namespace imugi
