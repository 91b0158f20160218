// The import lock, for the runtime.
#pragma once

#include "object/thread.h"

namespace imugi {

// Frees it, whoever held it when a limit tripped.
void reset_import_lock(Thread& t);

}  // namespace imugi
