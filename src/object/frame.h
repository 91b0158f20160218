// Frames: the registers of one call. They lie on the thread's frame stack, or inside a generator.
//
// A FrameObject appears only when Python code asks for one. If it outlives the call, the frame's locals move into it.
#pragma once

#include "object/code.h"

namespace imugi {

struct FrameObject;
struct Instruction;

struct Frame {
  enum class Owner : uint8_t { Thread, Generator, FrameObject };

  FrameLink caller;
  const Instruction* ip;  // The instruction being run; kept current whenever other code can look. See is_stale().
  Function* function;     // These four are owned.
  Code* code;
  Object* locals;       // The namespace of unoptimised code, or the dict behind locals(); may be null.
  FrameObject* object;  // May be null.
  Object* constructed;  // The instance whose __init__ this is, when the interpreter called the class itself.
  Owner owner;
  uint8_t on_return;     // What the interpreter does with the result.
  bool is_plain;         // Runs the plain lowering.
  Object* registers[0];  // The code's slots, then temporaries and constants.

  Dict& globals() const { return *function->globals; }
  Object& builtins() const { return *function->builtins; }
  // While compiled code runs on this frame, `ip` is the link to that activation, and the registers are out of date.
  bool is_stale() const { return (reinterpret_cast<uintptr_t>(ip) & FrameLink::kActivationTag) != 0; }
  void freshen() const;
  int code_unit() const;  // The current one, or -1 before the first.
  int line() const;
  // False while it is still making its cells or its generator. Python code never sees such a frame.
  bool has_started() const { return owner != Owner::Thread || code_unit() >= code->first_traceable; }
};

struct FrameObject : Object {
  static constexpr const TypeSpec* kCoreSpec = &kFrameSpec;
  static constexpr uint32_t kItemSize = sizeof(Object*);

  Frame* frame = nullptr;
  Field<FrameObject> back;  // Set once the call has ended.
  Field<> trace;
  int traced_line = 0;  // Non-zero while a trace function runs.
  int last_traced_unit = -1;
  int jump_target = -1;  // Where a trace function has asked to go on.
  bool trace_lines = true;
  bool trace_opcodes = false;
  bool in_line_event = false;
  bool locals_shown = false;  // f_locals has been read, so a trace function may have changed it.
  // Room for the frame and its slots follows.

  int line() const { return traced_line != 0 ? traced_line : frame->line(); }
  void traverse(Visitor& visit);
  void clear();
  void release();
};

// These two are null at the end of the chain. They make the frames of a compiled call, which ends its compiled run.
Frame* innermost_frame(Thread& t);
Frame* caller_of(Frame& frame);
// The innermost frame that has started, beginning at `frame`; null if there is none.
Frame* visible_frame(Frame* frame);
inline Frame* current_frame(Thread& t) { return visible_frame(innermost_frame(t)); }
inline Frame* visible_caller(Frame& frame) { return visible_frame(caller_of(frame)); }
// Names the code and line of each frame that has started, innermost first. It changes nothing, so a signal handler may.
void describe_frames(Thread& t, void (*callback)(Code&, int line, void* context), void* context);
// Borrowed from the frame.
Result<FrameObject*> frame_object(Thread& t, Frame& frame);
// locals(): the frame's namespace, brought up to date with its fast locals. Borrowed from the frame.
Result<Object*> frame_locals(Thread& t, Frame& frame);
// Writes the namespace back to the fast locals, after a trace function has run.
void store_frame_locals(Thread& t, Frame& frame, bool unbind_missing);
// The running code's built-ins, or the interpreter's.
Object& current_builtins(Thread& t);

// Visits what a frame owns, apart from its temporaries.
void traverse_frame(Frame& frame, Visitor& visit);
// Ends a frame whose temporaries are gone: releases its references, or leaves them to a FrameObject that lives on.
void end_frame(Thread& t, Frame& frame);

// The frame stack is a chain of chunks, so frames never move.
Result<Frame*> push_frame_in_new_chunk(Thread& t, size_t size);
void pop_frame_chunk(Thread& t);
void free_frame_stack(Thread& t);

}  // namespace imugi
