// What the layers below the JIT must tell it, and may ask of it. docs/jit.md has the whole picture.
//
// Compiled code has no frames, and takes globals and class attributes for constants. So whoever is about to look at
// frames or counts, or to change such a thing, says so first. The calls concerned then go on in the interpreter.
#pragma once

#include "object/frame.h"
#include "object/interpreter.h"

namespace imugi {

class Jit {
 public:
  // The part of an owner that changes is the hash of a name, or one of these.
  static constexpr Hash kWhole = -1;
  static constexpr Hash kLayout = INT64_MIN;  // Where a dict's entries lie, or a class's instances keep their values.
  // Calls machine code with the first four as its arguments.
  using Enter = uintptr_t (*)(Thread*, void* subject, void* operand, int count, const void* code);
  using PlaceCallback = void (*)(Code&, int line, void* context);

  virtual ~Jit() = default;

  // --- Frames ---
  // Gives a compiled call its frames. The result leads to the innermost one.
  virtual FrameLink reveal(Activation& activation) = 0;
  virtual void reveal_all() = 0;
  // Names a compiled call's frames, innermost first, and gives what comes after them. Safe in a signal handler.
  virtual FrameLink describe(Activation& activation, PlaceCallback callback, void* context) = 0;

  // --- Assumptions ---
  virtual void changing(Object& owner, Hash part) = 0;
  virtual void dying(Object& owner) = 0;
  // From now on this global may change without a word.
  virtual void will_vary(Dict& globals, Str& name) = 0;
  virtual void number_revealed(Thread& t) = 0;
  virtual void discard_everything() = 0;
  virtual void shut_down() = 0;

  // --- For the interpreter, when a countdown has run out. Each sets it anew. ---
  virtual void call_is_hot(Thread& t, Frame& frame) = 0;
  virtual void resumption_is_hot(Thread& t, Frame& frame) = 0;
  virtual const void* loop_is_hot(Thread& t, Frame& frame, Instruction& jump) = 0;  // Gives machine code, or null.
  // Before an instruction that is being recorded runs.
  virtual void record(Thread& t, Frame& frame, Instruction& instruction) = 0;

  Enter enter = nullptr;
};

// Afterwards every frame exists, every object too, and every reference is counted.
inline void reveal_everything(Thread& t) {
  if (t.interpreter.jit) t.interpreter.jit->reveal_all();
}

inline void announce_change(Object& owner, Hash part = Jit::kWhole) {
  if (Jit* jit = owner.type->interpreter->jit.get()) jit->changing(owner, part);
}

// Comes before anything in a destructor that could run Python code, which compiled code does not expect of a release.
inline void disturb(Thread& t) {
  if (t.is_releasing_quietly) [[unlikely]] {
    t.is_releasing_quietly = false;
    innermost_frame(t);
  }
}

}  // namespace imugi
