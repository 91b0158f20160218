// The end of an object: finalising it, and freeing it without deep native recursion.
#pragma once

#include "object/interpreter.h"

namespace imugi {

// The `destroy` of every type that has no shortcut.
void destroy_instance(Object* object);
// The same for a collected native type without a finaliser, which is most of them.
void destroy_native_container(Object* object);
// Runs __del__, keeping any pending exception.
void run_finalizer(Thread& t, Object& object);
void destroy_postponed(Thread& t);

[[gnu::always_inline]] inline void untrack_dying(Collector& collector, Object& object) {
  Collector::untrack(object);
  Size& young = collector.generations[0].count;
  young -= young > 0 ? 1 : 0;
}

// Untracks a dying container and runs `body`, unless so many destructions are nested that it must wait its turn.
template <class Body>
[[gnu::always_inline]] inline void destroy_container(Object* object, Body&& body) {
  constexpr int kDeepestDestruction = 50;
  Interpreter& interpreter = *object->type->interpreter;
  Thread& t = *interpreter.running;
  untrack_dying(interpreter.collector, *object);
  if (t.destroy_depth >= kDeepestDestruction) [[unlikely]] {
    CollectorLinks::of(*object).previous =
        reinterpret_cast<CollectorLinks*>(std::exchange(t.postponed_destruction, object));
    return;
  }
  ++t.destroy_depth;
  body(t);
  if (--t.destroy_depth == 0 && t.postponed_destruction != nullptr) [[unlikely]]
    destroy_postponed(t);
}

// The destroy_exact of a collected core type.
template <class Release>
[[gnu::always_inline]] inline void destroy_core_container(Object* object, Release&& release) {
  destroy_container(object, [&](Thread&) {
    release();
    Heap::free(&CollectorLinks::of(*object));
  });
}

}  // namespace imugi
