// A code object's register code, and the map that ties each instruction back to the stack machine.
#pragma once

#include "object/frame.h"
#include "regcode/instruction.h"

namespace imugi {

// One value of CPython's stack, and where the register machine has it. Stacks share their lower parts.
struct StackEntry {
  enum class Place : uint8_t { Temporary, Local, Constant, Null };

  uint32_t below;  // Entry 0 is the empty stack.
  uint32_t index;  // Of the local or the constant.
  uint16_t depth;  // Of the stack that ends here.
  Place place;
};

struct Site {
  int32_t code_unit;
  uint32_t stack;  // The values that are left once the instruction has consumed its operands.
};

struct Handler {
  int32_t start, end;  // In code units.
  uint32_t target;     // In instruction units.
  int32_t target_code_unit;
  uint16_t depth;
  bool pushes_lasti;
};

struct LoopEdge {
  uint32_t instruction;
  int32_t target_code_unit;
};

// The plain lowering keeps every value in its temporary, fuses nothing, and has a Trace before each stack instruction.
enum class Lowering : uint8_t { Fast, Plain };

namespace jit {
struct History;
}

// One block of memory: this header, the instructions, then the tables.
struct Executable {
  static constexpr int kConstantsCopiedAtOnce = 4;

  jit::History* history;  // Null until the code is warm.
  uint32_t frame_size;    // In bytes. A frame made for the fast lowering also suits the plain one.
  int32_t simple_arity;   // The number of parameters if all are positional; otherwise -1.
  uint16_t slot_count;
  uint16_t first_constant;  // A register.
  uint16_t constant_count;
  uint32_t unit_count;
  Object** constants;  // Borrowed from the code, and copied into each frame.
  Site* sites;         // One for each unit.
  StackEntry* stack_entries;
  std::span<Handler> handlers;
  std::span<LoopEdge> loop_edges;
  int32_t countdown;  // Calls until the JIT is told. It stays at zero while there is machine code to call.

  static Executable& starting_at(Instruction* entry) { return reinterpret_cast<Executable*>(entry)[-1]; }
  Instruction* entry() { return reinterpret_cast<Instruction*>(this + 1); }
  const Site& site(const Instruction* ip) { return sites[ip - entry()]; }
  int depth_at(const Instruction* ip) { return stack_entries[site(ip).stack].depth; }
  const Handler* handler_at(int code_unit) const;
  // The first instruction at or after a code unit, or the end. In the plain lowering it starts a stack instruction.
  Instruction* instruction_at(int code_unit);
};

// Verifies the bytecode, which raises SystemError if it is malformed, and lowers it.
Result<Executable*> lower(Thread& t, Code& code, Lowering lowering);

inline Result<Executable*> executable_of(Thread& t, Code& code, Lowering lowering = Lowering::Fast) {
  if (Executable* known = code.executables[static_cast<int>(lowering)]) [[likely]]
    return known;
  return lower(t, code, lowering);
}

inline Executable& executable_of(const Frame& frame) { return *frame.code->executables[frame.is_plain ? 1 : 0]; }

// What imugi.dis() prints. With `specialised`, instructions show the forms that they have just now.
Result<Ref<Str>> list_register_code(Thread& t, Code& code, Lowering lowering, bool specialised);

}  // namespace imugi
