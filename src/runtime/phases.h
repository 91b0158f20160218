// The two ends of an interpreter's life.
#pragma once

#include "object/interpreter.h"

namespace imugi {

Result<void> start_up(Thread& t);
// Only sys, builtins, _io and __main__, with no standard streams.
Result<void> start_up_bare(Thread& t);
// Does nothing if importlib is there. After a failure it can be tried again.
Result<void> load_import_system(Thread& t);

// Waits for threads and runs the atexit functions.
void finish_program(Thread& t);
// What follows that. Each is false if standard output could not be flushed.
bool begin_finalizing(Thread& t);
bool finalize_objects(Thread& t, bool reported_failure);
// Whether a program or a file could show that finalize_objects() had been left out.
bool could_notice_finalizing(Thread& t);

}  // namespace imugi
