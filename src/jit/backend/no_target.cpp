// For a processor that has no part of its own, or a build without asmjit.
#include "jit/backend/target.h"

namespace imugi::jit {

#ifndef IMUGI_HAS_TARGET
bool has_target() { return false; }
bool write_stubs(Thread&, CodeSpace&, Stubs::ExitHandler, Stubs&) { return false; }
bool write_unit(Thread&, CodeSpace&, const Stubs&, Graph&, Unit&, std::string*) { return false; }
#endif

}  // namespace imugi::jit
