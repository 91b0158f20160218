// For a Python object that owns something of the host's.
#pragma once

#include "api/world.h"
#include "object/exception.h"

namespace imugi::v1::detail {

// The host's destructors may use the API, and so must find no exception pending.
template <class Pointer>
void release_to_host(World& world, Thread& t, Pointer& owned) {
  Ref<Exception> pending = t.take_error();
  {
    World::HostCode host(world, t);
    owned.reset();
  }
  (void)t.restore_error(std::move(pending));
}

}  // namespace imugi::v1::detail
