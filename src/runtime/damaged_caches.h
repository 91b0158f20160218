// Importing a module from its source when its .pyc file is damaged, where importlib alone would fail.
#pragma once

#include "object/thread.h"

namespace imugi {

// Call it once importlib's external half is installed.
Result<void> tolerate_damaged_caches(Thread& t);

}  // namespace imugi
