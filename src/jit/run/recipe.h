// The recipe that rebuilds the interpreter's state at one point of compiled code.
//
// It is a run of small numbers. Pointers and other constants are indices in the unit's pool, and values are indices
// among the items, counted from 1 so that 0 can stand for null.
//
//   recipe:  level count, {code, instruction}..., chore count, item count, item..., result, level...
//   level:   Expect, Then, the function unless the frame has one or is gone, slot count, slot...
//   item:    Item and its flags; then a constant, a register of the resident frame, or type, field count, field...
//   slot:    Duty, target, then a value or an index in the row
//
// There is one level for each frame, outermost first.
#pragma once

#include <cstdint>
#include <vector>

namespace imugi::jit {

// The objects that compiled code can do without, and their fields. Those in brackets are not references.
enum class Virtual : uint8_t {
  Int,               // [value], box. A box that is not null is the object itself, whatever its type.
  Float,             // The same.
  Bool,              // [value]
  Tuple,             // items...
  Instance,          // class, [order of assignment, four bits each], the words after the head..., inline values...
  Cell,              // value
  Function,          // code, globals, built-ins, defaults, closure, annotations
  Method,            // function, self
  Range,             // start, stop, step
  Slice,             // start, stop, step
  RangeIterator,     // [next], [step], [stop]
  SequenceIterator,  // [index], sequence
  Enumerate,         // [count], iterator, the last item
  Zip,               // iterators..., their last items...
};

namespace item {
inline constexpr uint32_t kIsObject = 1, kIsOwned = 2;  // The second: compiled code holds one reference to it.
inline constexpr uint32_t kKindShift = 2;
inline constexpr uint32_t kComputed = 0, kConstant = 1, kResident = 2, kFirstVirtual = 3;
}  // namespace item

// What a slot is for. All but a register are chores, which finish the current instruction in their order.
enum class Duty : uint8_t {
  Register,
  Release,
  Store,  // In the target register, whose old value is released.
  // These three store a value that a helper has left in the row.
  RowAlways,
  RowOnSuccess,
  RowOnFailure,
};

// What must be made of a call's result before the chores.
enum class Expect : uint8_t {
  Value,
  Nothing,     // Release it.
  Init,        // It must be None.
  Operator,    // NotImplemented is a TypeError.
  Comparison,  // NotImplemented leaves the answer to the right operand.
  Resumption,  // It comes from the generator in operand a, which may have ended with it.
};

// How a level goes on after its chores.
enum class Then : uint8_t {
  Start,  // The instruction has not begun.
  Next,
  Jump,
  Collect,      // Next, once the collector has had its turn.
  Give,         // The result goes to the destination.
  PollAndGive,  // The same after a native call.
  Branch,       // On the result: an object, kTrue or zero.
  Iterate,      // The result is the next item, or null.
  Send,         // The delegate has yielded the result or, if the row says so, returned it.
  Return,       // The frame is gone already, and the result goes to its caller.
};

// For helpers that answer a question. As everywhere, 1 is kRaised.
inline constexpr uintptr_t kTrue = 2;

inline void write_number(std::vector<uint8_t>& bytes, uint32_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<uint8_t>(number | 0x80));
  bytes.push_back(static_cast<uint8_t>(number));
}

inline uint32_t read_number(const uint8_t*& cursor) {
  uint32_t number = *cursor++;
  if (number < 0x80) [[likely]]
    return number;
  return (number & 0x7f) | read_number(cursor) << 7;
}

}  // namespace imugi::jit
