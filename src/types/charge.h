// Counting the work of a loop that borrows from mutable objects, and so must run no Python code.
#pragma once

#include "object/interpreter.h"

namespace imugi {

// Thread::charge(), except that signal handlers wait for the next poll.
inline Result<void> charge_without_signals(Thread& t, Size work = 1) {
  t.steps += work;
  // Once a limit is reached, check_signals() fails before it comes to the handlers.
  if (t.poll_due() && (t.steps > t.interpreter.last_step || t.interpreter.is_stopped())) [[unlikely]]
    return t.check_signals();
  return {};
}

}  // namespace imugi
