// The types of _functools.
#pragma once

#include "object/type.h"

namespace imugi {

extern const TypeSpec kPartialSpec, kLruCacheSpec;

}  // namespace imugi
