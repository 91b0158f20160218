// -X no_debug_ranges: code objects that know their lines but not their columns.
#pragma once

#include "object/code.h"

namespace imugi {

// For a new code object whose line table and first line are set.
Result<void> drop_columns_if_asked(Thread& t, Code& code);

}  // namespace imugi
