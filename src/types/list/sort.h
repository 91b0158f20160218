// list.sort()
#pragma once

#include "object/list.h"

namespace imugi {

// `key` may be null or None. The list looks empty meanwhile, and changing it is an error.
Result<void> sort_list(Thread& t, List& list, Object* key, bool reverse);

}  // namespace imugi
