// What the JIT knows of one warm code object: what its instructions have met, and how compiling it has gone.
#pragma once

#include <array>
#include <memory>

#include "jit/profile/tickets.h"
#include "regcode/executable.h"

namespace imugi::jit {

struct Unit;

// The sorts of value that arithmetic and lookups tell apart. An int is a digit from 0 to 2**30 - 1, else a word if it
// fits one.
namespace sort {
inline constexpr uint8_t kDigit = 1, kWord = 2, kHuge = 4, kFloat = 8, kBool = 16, kStr = 32, kTuple = 64, kOther = 128;
inline constexpr uint8_t kSmallInt = kDigit | kWord, kInt = kSmallInt | kHuge, kNumber = kSmallInt | kFloat | kBool;
}  // namespace sort

uint8_t sort_of(Thread& t, Object& value);
uint8_t sort_of(Thread& t, Type& type);

struct Record {
  static constexpr uint8_t kSamples = 40;
  static constexpr uint16_t kHasRun = 1, kIsCommon = 2;  // The second: it has had all its samples once.
  static constexpr uint16_t kMany = 4, kManyOthers = 8;  // `seen` or `other` had no room.
  static constexpr uint16_t kIsUnusual = 16;             // A guard that is not about types has failed here.
  static constexpr uint16_t kHadDict = 32, kWasSet = 64, kWasUnset = 128;  // Of an attribute's owner, and its value.
  static constexpr uint16_t kOwnerWasClass = 256;                          // Then `other` is that class.
  static constexpr uint16_t kAtModuleLevel = 32;                           // Of a name: the locals were the globals.
  static constexpr uint16_t kHadMethod = 32, kHadNoMethod = 64;  // Of a call: whether LoadMethod gave it a `self`.
  static constexpr uint16_t kFunction = 128, kBound = 256, kClass = 512, kNative = 1024, kOtherCallee = 2048;
  static constexpr uint16_t kIsPrimed = 4096;  // Where a unit may start: its countdown has run out before.

  // The types of operand a. For a call, the code or the classes called; or the types of a native's first argument.
  std::array<Ticket, 6> seen;
  Ticket other;  // The type of operand b, or a native callee. For a global, the built-ins; `seen` has the globals.
  uint16_t flags;
  uint8_t sorts[2];  // Of a and b, or of the first argument and the others.
  uint8_t samples_left;
  uint8_t type_failures;  // How many compilations have been thrown away for wrong types here.
  uint8_t compilations;   // Of the unit that starts here.
  char array_code;
  // For a unit that is waiting to start here: what it has earned, and when in milliseconds; and where its countdown
  // stood when a loop last looked.
  uint16_t credit, last_hot, last_countdown;

  bool has(uint16_t flag) const { return (flags & flag) != 0; }
  bool trusts_types() const { return type_failures < 3; }
  bool is_usual() const { return !has(kIsUnusual); }
};

// The instructions from a target of backward jumps to the last of them. Loops nest properly.
struct LoopRange {
  int header, end;
  int depth;  // Of the stack.
  bool contains(int index) const { return index >= header && index < end; }
};

struct History {
  History(Code& code, Executable& executable);
  History(const History&) = delete;
  ~History();

  Record& record_of(const Instruction* instruction) { return records[instruction - executable.entry()]; }
  const LoopRange* loop_at(int header) const;  // Null if there is none.
  void for_each_jump_to(int header, auto f) {
    Instruction* entry = executable.entry();
    for (int index = header; index < loop_at(header)->end; index += entry[index].width) {
      Instruction& jump = entry[index];
      if ((jump.is(Op::Loop) || jump.has(Instruction::kBackward)) && index + jump.imm == header) f(jump);
    }
  }
  // Has every instruction sampled afresh, on top of what it has met so far.
  void start_recording();

  Code& code;
  Executable& executable;
  std::vector<Record> records;   // One for each unit of the register code.
  std::vector<LoopRange> loops;  // Outer ones first.
  std::vector<std::unique_ptr<Unit>> units;
  Heap::Reservation reservation;
  bool is_refused = false;  // It is left to the interpreter for good.
  bool may_be_inlined = true;
  size_t compiled_size = 0;  // The nodes of its last unit for calls.
  int report_line = -1;
};

// Notes the operands of an instruction that is about to run. Gives the Python function that it will call, if any.
Function* take_sample(Thread& t, Tickets& tickets, Frame& frame, Instruction& instruction, Record& record);

}  // namespace imugi::jit
