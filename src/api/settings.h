// From the host's options to the runtime's.
#pragma once

#include <imugi/options.h>

#include "object/interpreter.h"

namespace imugi::v1::detail {

// Throws UsageError if a folder is missing. `built_with_library` is the last place to look for the standard library.
Config make_config(const Options& options, const char* built_with_library);

}  // namespace imugi::v1::detail
