// The standard streams of an embedded interpreter: output goes to the host's sinks, and input is empty.
#pragma once

#include "api/world.h"

namespace imugi::v1::detail {

Result<void> install_streams(World& world, Thread& t);

}  // namespace imugi::v1::detail
