// Writes register code while keeping a model of CPython's value stack.
//
// Loading a local or a constant emits nothing: the model notes where the value is, and the instruction that uses it
// reads it there. A value is *settled*, copied to the temporary of its place on the stack, only when it must be.
// Running out of memory is remembered and reported by finish().
#pragma once

#include "regcode/analysis.h"

namespace imugi {

class Emitter {
 public:
  using Place = StackEntry::Place;
  struct Operand {
    uint16_t index;
    bool is_owned;
  };

  Emitter(Thread& t, Code& code, Lowering lowering) : t_(t), code_(code), lowering_(lowering) {}
  Result<void> start(Size instruction_count);
  Result<Executable*> finish(Analysis& analysis);

  // The stack instruction that what follows belongs to.
  void locate(const DecodedInstruction& step) { step_ = &step; }
  // Starts a block, whose whole stack is settled.
  void bind_label(Size index, int depth);

  int depth() const { return depth_; }
  uint16_t temporary(int position) const { return static_cast<uint16_t>(code_.slot_count() + position); }
  Place place(int position) const { return stack_[position].place; }
  uint32_t source(int position) const { return stack_[position].index; }
  void push(Place place, uint32_t index = 0);
  void drop(int count);
  // A register that holds the value at this place on the stack. The value is not popped.
  Operand operand(int position);
  Operand pop();
  void settle(int position);
  void settle_from(int position);
  // Before a local changes: settles the values that still refer to it.
  void settle_reads_of(uint32_t local, int below);
  void copy_to_top(int position);
  void swap_with_top(int position);

  // The reference is good until the next emit(). Its site records the stack as it is now.
  Instruction& emit(Op op, int list_length = 0);
  // Makes the last instruction's result the new top of the stack.
  void push_result();
  void jump_to(Instruction& jump, int32_t target_index);
  int32_t position() const { return static_cast<int32_t>(units_.size()); }

 private:
  struct Value {
    Place place;
    uint32_t index;
    uint32_t entry;  // Its StackEntry, while it lies below `recorded_`.
  };
  struct Jump {
    uint32_t instruction;
    int32_t target_index;
  };

  std::optional<uint16_t> constant_register(uint32_t index);
  uint32_t record_stack();
  void complete(Size index);
  void set(int position, Value value);
  void note(Result<void> result) { failed_ = failed_ || result.failed(); }

  Thread& t_;
  Code& code_;
  Lowering lowering_;
  const DecodedInstruction* step_ = nullptr;
  Vector<Value> stack_;
  int depth_ = 0;
  int recorded_ = 0;
  int32_t last_ = -1;      // The last instruction.
  int32_t producer_ = -1;  // The same, while it has made the top of the stack and could write that elsewhere.
  bool failed_ = false;
  Vector<Instruction> units_;
  Vector<Site> sites_;
  Vector<StackEntry> entries_;
  Vector<Object*> constants_;
  Vector<uint32_t> labels_;
  Vector<Jump> jumps_;
};

}  // namespace imugi
