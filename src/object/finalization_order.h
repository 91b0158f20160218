// The order in which the collector finalises garbage.
#pragma once

#include <vector>

#include "object/object.h"

namespace imugi {

// Streams, sockets and the like. Their finalisers close them, so they wait until those of other objects have run.
bool is_resource(Object& object);

// Puts each resource before those that it holds, so that a buffer is flushed while its file is still open.
void sort_outermost_first(std::vector<Ref<>>& resources);

}  // namespace imugi
