// Making an interpreter usable again after a limit has tripped.
#pragma once

#include <string>

#include "object/interpreter.h"

namespace imugi {

struct StopReport {
  Limit limit;
  std::string traceback;  // Empty if no Python code was running.
};

// For the main thread, with no Python frame on it. Ends the other threads, drops half-imported modules, frees the
// import locks and flushes the standard streams, all without running Python code. It leaves no budget set.
StopReport recover(Thread& t);

// From now on no Python code runs, and native code has a small allowance of its own, for tidying up.
void allow_only_tidying(Thread& t);
// False if standard output could not be flushed.
bool flush_standard_streams(Thread& t);

}  // namespace imugi
