// What other code needs of _warnings.
#pragma once

#include "object/thread.h"

namespace imugi {

// warnings.warn(). It fails if a filter turns the warning into an error. `source` may be null.
Result<void> issue_warning(Thread& t, Type& category, Object& message, Size stack_level, Object* source);

}  // namespace imugi
