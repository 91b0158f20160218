// Deoptimisation: giving a compiled call the frames and objects that the interpreter would have, and going on there.
#pragma once

#include "jit/run/unit.h"

namespace imugi::jit {

// One block of memory: this, the levels, their chores and their frames.
struct Rebuilt {
  struct Chore {
    Duty duty;
    uint16_t target;
    uintptr_t value;  // Owned, or an index in the row.
  };
  struct Level {
    Frame* frame;  // Null if it has returned.
    Expect expect;
    Then then;
    std::span<Chore> chores;
  };

  FrameLink innermost;
  std::span<Level> levels;
  Entrance entrance;
  uint32_t frame_size;
  bool awaits_call;  // Whose result then takes the place of `result`.
  uintptr_t result;
};

// Afterwards the unit may go. `t` is the running thread, which need not be the activation's.
Rebuilt* rebuild(Thread& t, Activation& activation, const Unit& unit, const ExitPoint& exit);
// Interprets the rest of a call that has been rebuilt, and gives what its machine code would have.
uintptr_t resume(Thread& t, Activation& activation, uintptr_t call_result);

struct Place {
  Code* code;
  Instruction* instruction;
};
// Of the frames at an exit, the one that is `depth` from the innermost. Nothing past the outermost.
std::optional<Place> place_at(const Unit& unit, const ExitPoint& exit, uint32_t depth = 0);

}  // namespace imugi::jit
