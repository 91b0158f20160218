// Generators, coroutines and asynchronous generators: one layout, which ends in the frame that it runs.
#pragma once

#include "object/frame.h"

namespace imugi {

struct Generator : Object {
  static constexpr uint32_t kItemSize = sizeof(Object*);
  enum class State : uint8_t { Created, Suspended, Running, Finished };

  State state = State::Finished;
  bool delegate_finished = false;  // The next value sent is the result of its `yield from`.
  bool hooks_started = false;      // These three are for asynchronous generators.
  bool is_closed = false;
  bool is_running_async = false;
  HandledException handled;
  Field<Code> code;
  Field<Str> name;
  Field<Str> qualified_name;
  Field<> origin_or_finalizer;  // cr_origin, or an asynchronous generator's finalizer hook.
  WeakList weak_references;

  // Valid until the state is Finished.
  Frame& frame() { return *reinterpret_cast<Frame*>(this + 1); }
  static Generator& of(Frame& frame) { return reinterpret_cast<Generator*>(&frame)[-1]; }

  void traverse(Visitor& visit);
  void clear();
  void release();
  void discard_frame();  // Finishes it without running any more of it.
};

}  // namespace imugi
