// The parts of the sys module.
#pragma once

#include "bind/bind.h"

namespace imugi {

Result<void> add_sys_facts(Thread& t, Module& module);          // Versions, limits, flags and paths.
Result<void> add_sys_hooks(Thread& t, Module& module);          // displayhook, excepthook, audit and the like.
Result<void> add_sys_introspection(Thread& t, Module& module);  // Frames, tracing and sizes.

}  // namespace imugi
