// How the rest of the runtime reaches the JIT. docs/jit.md describes its design.
#pragma once

#include "object/code.h"

namespace imugi {

// Reads `-X jit` and, unless that or the machine rules it out, gives the interpreter a JIT. It comes before any code
// is lowered. A setting that makes no sense raises ValueError.
Result<void> start_jit(Thread& t);

enum class JitListing : uint8_t { Graph, MachineCode };
// Compiles a warm function afresh, and shows the result. Raises ValueError if it cannot.
Result<Ref<Str>> list_compiled(Thread& t, Code& code, JitListing listing);

}  // namespace imugi
