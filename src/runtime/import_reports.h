// What the import statement says beyond importlib: how long a module took, and why a compiled one is refused.
#pragma once

#include "object/result.h"

namespace imugi {

// importlib's _find_and_load, with those reports.
Result<Ref<>> load_with_reports(Thread& t, Str& name);

}  // namespace imugi
