// Opening, entering and closing frames. Calls between Python functions use these without leaving the dispatch loop.
#pragma once

#include <cstring>

#include "interp/unrolled.h"
#include "object/generator.h"
#include "regcode/executable.h"

namespace imugi {

// Frame::on_return: who is waiting for the result.
enum OnReturn : uint8_t {
  kStoreResult,   // The caller's instruction, for its destination.
  kLeaveLoop,     // Native code.
  kLeaveRebuilt,  // The same, for a frame that the JIT has made, which is not on the frame stack.
  kFinishInit,    // A call of a class, for Frame::constructed.
  kResumeFor,     // ForIterGenerator
  kResumeSend,    // Send
};

// Runs a frame that has been entered, until it returns or yields. With `throws`, it starts by raising the pending
// exception at its instruction. Null on failure.
Object* execute(Thread& t, Frame* frame, bool throws);

// Fills a new frame's slots from any arguments, which stay the caller's. On failure the slots are null or owned.
Result<void> bind_arguments(Thread& t, Function& function, Code& code, Object** slots, const Args& args);
// A frame that is ready to be entered. It has its own references to the function and the arguments.
Result<Frame*> open_frame(Thread& t, Function& function, const Args& args, Object* locals = nullptr);
// A generator for this function, whose frame is still to be filled in. Until then it counts as finished.
Result<Ref<Generator>> allocate_generator(Thread& t, Function& function, Code& code);
// Makes the generator that takes over a frame, which is left holding nothing.
Result<Ref<>> make_generator(Thread& t, Frame& frame);
// After a generator's frame has returned or raised. It turns an escaping StopIteration into a RuntimeError.
void finish_generator(Thread& t, Generator& generator);

// Room for a frame, or null. The stack may not have run out: the caller has checked the recursion limit.
IMUGI_INLINE Frame* push_frame(Thread& t, size_t size) {
  char* top = t.frame_top;
  if (static_cast<size_t>(t.frame_limit - top) < size) [[unlikely]]
    return push_frame_in_new_chunk(t, size).take();
  t.frame_top = top + size;
  return reinterpret_cast<Frame*>(top);
}

IMUGI_INLINE void pop_frame(Thread& t, Frame* frame) {
  t.frame_top = reinterpret_cast<char*>(frame);
  if (t.frame_top == t.frame_base) [[unlikely]]
    pop_frame_chunk(t);
}

// Sets everything but the first `filled` slots. The frame takes over the caller's reference to the function.
IMUGI_INLINE void prepare_frame(Frame& frame, Function& function, Executable& executable, size_t filled) {
  frame.function = &function;
  frame.code = retain(*function.code).release();
  frame.locals = nullptr;
  frame.object = nullptr;
  frame.owner = Frame::Owner::Thread;
  frame.is_plain = false;
  frame.ip = executable.entry();
  // Every frame ends in at least one run of constants, so the first run of nulls fits.
  constexpr size_t kRun = Executable::kConstantsCopiedAtOnce;
  std::memset(frame.registers + filled, 0, kRun * sizeof(void*));
  for (size_t i = filled + kRun; i < executable.slot_count; i += kRun)
    std::memset(frame.registers + i, 0, kRun * sizeof(void*));
  Object** constants = frame.registers + executable.first_constant;
  std::memcpy(constants, executable.constants, kRun * sizeof(void*));
  for (size_t i = kRun; i < executable.constant_count; i += kRun)
    std::memcpy(constants + i, executable.constants + i, kRun * sizeof(void*));
}

IMUGI_INLINE void enter_frame(Thread& t, Frame& frame, OnReturn on_return) {
  frame.on_return = on_return;
  frame.caller = std::exchange(t.frame, &frame);
  --t.recursion_remaining;
}

IMUGI_INLINE void leave_frame(Thread& t, Frame& frame) {
  t.frame = frame.caller;
  ++t.recursion_remaining;
}

IMUGI_INLINE bool is_looked_at(const Frame& frame) {
  return (reinterpret_cast<uintptr_t>(frame.object) | reinterpret_cast<uintptr_t>(frame.locals)) != 0;
}

// For a frame that has been left, and that nothing has looked at.
IMUGI_INLINE void release_plain_frame(Frame& frame, size_t slot_count) {
  unrolled(slot_count, [&](size_t i) INLINE_LAMBDA { decref_if_any(frame.registers[i]); });
  decref(frame.function);
  decref(frame.code);
}

// These two are for a frame of the frame stack that has been left.
IMUGI_INLINE void close_plain_frame(Thread& t, Frame& frame, size_t slot_count) {
  release_plain_frame(frame, slot_count);
  pop_frame(t, &frame);
}

IMUGI_INLINE void close_frame(Thread& t, Frame& frame) {
  if (!is_looked_at(frame)) [[likely]]
    return close_plain_frame(t, frame, frame.code->executables[0]->slot_count);
  end_frame(t, frame);
  pop_frame(t, &frame);
}

// Whether it may run inside the dispatch loop. A trace function must see the StopIteration, which that never makes.
inline bool can_resume(Thread& t, Generator& generator) {
  return generator.state <= Generator::State::Suspended && t.recursion_remaining > 0 && !t.tracing;
}

IMUGI_INLINE void enter_generator(Thread& t, Generator& generator, OnReturn on_return) {
  generator.state = Generator::State::Running;
  generator.handled.outer = std::exchange(t.handled, &generator.handled);
  enter_frame(t, generator.frame(), on_return);
}

IMUGI_INLINE void leave_generator(Thread& t, Generator& generator) {
  t.handled = generator.handled.outer;
  leave_frame(t, generator.frame());
}

// Completes the Yield, or the MakeGenerator, at which a frame was suspended. Gives the next instruction.
IMUGI_INLINE Instruction* deliver_sent_value(Frame& frame, Object* owned) {
  auto* ip = const_cast<Instruction*>(frame.ip);
  frame.registers[ip->dst] = owned;
  return ip + 2;
}

}  // namespace imugi
