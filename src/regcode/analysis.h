// Decodes and verifies stack bytecode, and works out what holds before each instruction.
#pragma once

#include "object/code.h"
#include "object/interpreter.h"
#include "object/vector.h"
#include "regcode/executable.h"

namespace imugi {

struct DecodedInstruction {
  Opcode op;
  bool is_label = false;  // A jump or a handler leads here.
  bool is_in_loop = false;
  int32_t argument = 0;
  int32_t code_unit = 0;  // Of the opcode itself, after any ExtendedArg.
  int32_t line = -1;
  int32_t target = -1;   // An index among the instructions.
  int32_t handler = -1;  // An index among the handlers.
  int32_t depth = -1;    // Negative if it cannot be reached.
  uint64_t bound = 0;    // Which of the first 64 slots are sure to hold a value.
  int32_t null = 0;      // The verifier's number for the topmost value that may be the null that marks a plain call.
};

struct Analysis {
  Vector<DecodedInstruction> instructions;
  Vector<Handler> handlers;  // In order, with `target` an index among the instructions.
};

Result<Analysis> analyse(Thread& t, Code& code);

// For each step of a pass over bytecode, which may take time in proportion to the stack's depth. Unlike charge(), it
// runs no signal handler, which could replace the code, and counts no steps, so that a first call costs none.
inline Result<void> check_stopped(Thread& t) {
  if (!t.interpreter.is_stopped()) [[likely]]
    return {};
  return t.trip(t.interpreter.stop.load());
}

inline uint64_t bit_for(int64_t index) { return index < 64 ? uint64_t{1} << index : 0; }

}  // namespace imugi
