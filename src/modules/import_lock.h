// The lock that guards importlib's table of module locks. One thread may take it again and again.
#pragma once

#include "object/thread.h"

namespace imugi {

// In the child of a fork, where the thread that held it may be gone.
void reset_import_lock(Thread& t);

}  // namespace imugi
