// The two ends of an interpreter's life.
#pragma once

#include "object/interpreter.h"

namespace imugi {

Result<void> start_up(Thread& t);
// The two halves of the end. Each is false if standard output could not be flushed.
bool finish_program(Thread& t);
bool finalize_objects(Thread& t, bool reported_failure);
// Whether a program or a file could show that finalize_objects() had been left out.
bool could_notice_finalizing(Thread& t);

}  // namespace imugi
