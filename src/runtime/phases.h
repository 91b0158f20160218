// The two ends of an interpreter's life.
#pragma once

#include "object/interpreter.h"

namespace imugi {

Result<void> start_up(Thread& t);
// False if standard output could not be flushed.
bool shut_down(Thread& t);

}  // namespace imugi
