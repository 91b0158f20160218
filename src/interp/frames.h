// Opening, entering and closing frames. Calls between Python functions use these without leaving the dispatch loop.
#pragma once

#include <cstring>

#include "object/generator.h"
#include "regcode/executable.h"

namespace imugi {

// Frame::on_return: who is waiting for the result.
enum OnReturn : uint8_t {
  kStoreResult,  // The caller's instruction, for its destination.
  kLeaveLoop,    // Native code.
  kFinishInit,   // A call of a class, for Frame::constructed.
  kResumeFor,    // ForIterGenerator
  kResumeSend,   // Send
};

// Runs a frame that has been entered, until it returns or yields. With `throws`, it starts by raising the pending
// exception at its instruction. Null on failure.
Object* execute(Thread& t, Frame* frame, bool throws);

// Fills a new frame's slots from any arguments, which stay the caller's. On failure the slots are null or owned.
Result<void> bind_arguments(Thread& t, Function& function, Code& code, Object** slots, const Args& args);
// A frame that is ready to be entered. It has its own references to the function and the arguments.
Result<Frame*> open_frame(Thread& t, Function& function, const Args& args, Object* locals = nullptr);
// Makes the generator that takes over a frame, which is left holding nothing.
Result<Ref<>> make_generator(Thread& t, Frame& frame);
// After a generator's frame has returned or raised. It turns an escaping StopIteration into a RuntimeError.
void finish_generator(Thread& t, Generator& generator);

// Room for a frame, or null. The stack may not have run out: the caller has checked the recursion limit.
[[gnu::always_inline]] inline Frame* push_frame(Thread& t, size_t size) {
  char* top = t.frame_top;
  if (static_cast<size_t>(t.frame_limit - top) < size) [[unlikely]]
    return push_frame_in_new_chunk(t, size).take();
  t.frame_top = top + size;
  return reinterpret_cast<Frame*>(top);
}

[[gnu::always_inline]] inline void pop_frame(Thread& t, Frame* frame) {
  t.frame_top = reinterpret_cast<char*>(frame);
  if (t.frame_top == t.frame_base) [[unlikely]]
    pop_frame_chunk(t);
}

// Sets everything but the first `filled` slots. The frame takes over the caller's reference to the function.
[[gnu::always_inline]] inline void prepare_frame(Frame& frame, Function& function, Executable& executable,
                                                 size_t filled) {
  frame.function = &function;
  frame.code = retain(function.code).release();
  frame.locals = nullptr;
  frame.object = nullptr;
  frame.owner = Frame::Owner::Thread;
  frame.is_plain = false;
  frame.ip = executable.entry();
  for (size_t i = filled, count = executable.slot_count; i < count; ++i) frame.registers[i] = nullptr;
  Object** constants = frame.registers + executable.first_constant;
  for (size_t i = 0, count = executable.constant_count; i < count; i += Executable::kConstantsCopiedAtOnce) {
    std::memcpy(constants + i, executable.constants + i, Executable::kConstantsCopiedAtOnce * sizeof(void*));
  }
}

[[gnu::always_inline]] inline void enter_frame(Thread& t, Frame& frame, OnReturn on_return) {
  frame.on_return = on_return;
  frame.caller = std::exchange(t.frame, &frame);
  --t.recursion_remaining;
}

[[gnu::always_inline]] inline void leave_frame(Thread& t, Frame& frame) {
  t.frame = frame.caller;
  ++t.recursion_remaining;
}

// For a frame of the frame stack that has been left.
[[gnu::always_inline]] inline void close_frame(Thread& t, Frame& frame) {
  if (frame.object != nullptr || frame.locals != nullptr) [[unlikely]] {
    end_frame(t, frame);
  } else {
    for (size_t i = 0, count = frame.code->executables[0]->slot_count; i < count; ++i)
      decref_if_any(frame.registers[i]);
    decref(frame.function);
    decref(frame.code);
  }
  pop_frame(t, &frame);
}

// Whether it may run inside the dispatch loop. A trace function must see the StopIteration, which that never makes.
inline bool can_resume(Thread& t, Generator& generator) {
  return generator.state <= Generator::State::Suspended && t.recursion_remaining > 0 && !t.tracing;
}

[[gnu::always_inline]] inline void enter_generator(Thread& t, Generator& generator, OnReturn on_return) {
  generator.state = Generator::State::Running;
  generator.handled.outer = std::exchange(t.handled, &generator.handled);
  enter_frame(t, generator.frame(), on_return);
}

[[gnu::always_inline]] inline void leave_generator(Thread& t, Generator& generator) {
  t.handled = generator.handled.outer;
  leave_frame(t, generator.frame());
}

// Completes the Yield, or the MakeGenerator, at which a frame was suspended. Gives the next instruction.
[[gnu::always_inline]] inline Instruction* deliver_sent_value(Frame& frame, Object* owned) {
  auto* ip = const_cast<Instruction*>(frame.ip);
  frame.registers[ip->dst] = owned;
  return ip + 1;
}

}  // namespace imugi
