// The instructions that keep their stack form. `top` points just past the topmost value.
//
// One that succeeds leaves its results in place of its operands; one that fails leaves the stack as it was.
#pragma once

#include "regcode/executable.h"

namespace imugi {

#define IMUGI_DECLARE(name) Result<void> run_##name(Thread& t, Frame& frame, Field<>* top, int argument);
IMUGI_STACK_OPS(IMUGI_DECLARE)
#undef IMUGI_DECLARE

// NOLINTNEXTLINE(bugprone-macro-parentheses): it starts a definition.
#define STACK_OPERATION(name) Result<void> run_##name(Thread& t, Frame& frame, Field<>* top, int argument)

// Puts a value in a place above the top, whose old contents mean nothing.
inline Result<void> push(Field<>* place, Ref<> value) {
  *new (place) Field<>() = std::move(value);
  return {};
}

// Releases the `count` topmost values, topmost first.
inline Result<void> pop(Field<>* top, int count) {
  for (int i = 1; i <= count; ++i) top[-i] = nullptr;
  return {};
}

// Puts one value in the place of the `count` topmost.
inline Result<void> replace(Field<>* top, int count, Ref<> value) {
  (void)pop(top, count);
  return push(top - count, std::move(value));
}

inline std::span<Object* const> values_below(Field<>* top, int count) {
  return {reinterpret_cast<Object**>(top) - count, static_cast<size_t>(count)};
}

inline Str& name_at(Frame& frame, int index) { return (*frame.code->names)[index].as<Str>(); }

}  // namespace imugi
