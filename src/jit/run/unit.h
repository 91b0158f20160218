// One piece of machine code, and what it takes to leave it at any point.
#pragma once

#include <chrono>

#include "jit/profile/history.h"
#include "jit/run/assumptions.h"
#include "jit/run/code_space.h"
#include "jit/run/recipe.h"

namespace imugi::jit {

enum class Entrance : uint8_t {
  Call,        // The function's start. It runs without a frame.
  Loop,        // A loop's header, on the interpreter's frame, which it always hands back.
  Resumption,  // Where a generator is suspended, on that one's frame, until it next yields or ends.
};

// Why compiled code has handed over to the interpreter.
enum class Reason : uint8_t {
  WrongType,  // These three call for another compilation.
  Unusual,    // An overflow, a missing key, an index out of range.
  NewPath,
  Raised,  // These three would happen again.
  Unsupported,
  Observed,  // Something has asked for the frames.
  Routine,   // A poll, or the end of a loop's frame.
};

// A return address from which the interpreter can take over.
struct ExitPoint {
  enum class Kind : uint8_t {
    Guard,
    Release,    // An object is being freed.
    Call,       // It is under way, and all values are on the stack.
    AfterCall,  // It has failed, or a poll is due.
  };

  uint32_t return_offset;
  uint32_t recipe;     // These two are offsets in the unit's `tables`.
  uint32_t locations;  // For each computed item: a register's number, or kFirstStackLocation plus a word of the stack.
  Kind kind;
  Reason reason;
  uint16_t uses = 0;
};

inline constexpr int kRegisterCount = 32, kFirstStackLocation = kRegisterCount;

struct Unit {
  Unit(History& history, Entrance entrance, int start, CodeSpace& space)
      : history(history), space(space), entrance(entrance), start(start) {}
  Unit(const Unit&) = delete;
  ~Unit() {
    if (!code.empty()) space.free(code);
  }

  History& history;
  CodeSpace& space;
  Entrance entrance;
  int start;  // The instruction where it begins, or at which its generator is suspended.
  std::span<uint8_t> code;
  uint32_t frame_size = 0;
  std::vector<ExitPoint> exits;  // By offset.
  std::vector<uint8_t> tables;
  std::vector<uintptr_t> pool;
  std::vector<Assumption> assumptions;
  Heap::Reservation reservation;

  int patience = 0;  // Exits left until it is compiled again.
  int lasting_exits = 0;
  std::chrono::steady_clock::time_point counted_since;
};

struct Rebuilt;

}  // namespace imugi::jit

namespace imugi {

// The head of a unit's part of the native stack. Just below it lies the return address of whatever the unit has
// called, and below that, unless it is an ordinary call, the unit's registers.
struct Activation {
  FrameLink caller;
  jit::Rebuilt* rebuilt;  // Once it has its frames. The return address then leads to Stubs::Resume.
  uintptr_t row[0];       // Arguments for what it calls, then spilled values.

  uintptr_t* words() { return reinterpret_cast<uintptr_t*>(this); }
  uintptr_t& return_address() { return words()[-1]; }
  uintptr_t at(int location) {
    return location >= jit::kFirstStackLocation ? words()[location - jit::kFirstStackLocation] : words()[-2 - location];
  }
};

}  // namespace imugi
