// How the rest of the runtime reaches the interpreter.
#pragma once

#include "object/interpreter.h"

namespace imugi {

// Fills in the hooks that concern running code.
void install_engine(Hooks& hooks);

}  // namespace imugi
