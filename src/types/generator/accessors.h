// The attributes that generators, coroutines and asynchronous generators share, under different prefixes.
#pragma once

#include "bind/bind.h"
#include "types/generator/generator.h"

namespace imugi::generator_access {

Result<Ref<Str>> repr(Thread& t, Generator& self);
Result<void> set_name(Thread& t, Generator& self, Object* value);
Result<void> set_qualified_name(Thread& t, Generator& self, Object* value);
Result<FrameObject*> frame(Thread& t, Generator& self);
inline Str& name(Thread&, Generator& self) { return *self.name; }
inline Str& qualified_name(Thread&, Generator& self) { return *self.qualified_name; }
inline Code& code(Thread&, Generator& self) { return *self.code; }
inline bool is_running(Thread&, Generator& self) { return self.state == Generator::State::Running; }
inline bool is_suspended(Thread&, Generator& self) { return self.state == Generator::State::Suspended; }

inline constexpr Accessor kName = property<name, set_name>("__name__");
inline constexpr Accessor kQualifiedName = property<qualified_name, set_qualified_name>("__qualname__");

}  // namespace imugi::generator_access
