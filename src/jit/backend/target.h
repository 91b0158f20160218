// What each processor's part of the JIT provides.
#pragma once

#include "jit/ir/graph.h"
#include "jit/run/code_space.h"

namespace imugi::jit {

// The routines that all of an interpreter's units share.
struct Stubs {
  // Takes the activation whose return address is that of an ExitPoint, and the result if that follows a call.
  using ExitHandler = void (*)(Thread&, Activation&, uintptr_t result);
  enum Name : uint8_t {
    Enter,
    Exit,
    Resume,
    Release,
    ReleaseAmongReals,
    Free,
    BoxInt,
    BoxFloat,
    Unbox,
    Allocate,
    SameText,
    kCount
  };

  std::array<const uint8_t*, kCount> addresses = {};
  int32_t* stress_countdown = nullptr;  // If there is one, a guard fails when that runs out.
};

// False if this build can make no machine code.
bool has_target();
// These two are false if the space is full or the system forbids it.
bool write_stubs(Thread& t, CodeSpace& space, Stubs::ExitHandler handler, Stubs& stubs);
bool write_unit(Thread& t, CodeSpace& space, const Stubs& stubs, Graph& graph, Unit& unit, std::string* listing);

}  // namespace imugi::jit
