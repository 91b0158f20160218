// What other code needs to know of _abc.
#pragma once

#include "object/object.h"

namespace imugi {

// Whether this callback of a weak reference only takes a class out of an abstract class's cache.
bool is_abc_cache_callback(Object& callback);

}  // namespace imugi
