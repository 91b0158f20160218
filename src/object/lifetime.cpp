#include "object/lifetime.h"

#include <algorithm>

#include "object/exception.h"
#include "object/generator.h"
#include "object/instance.h"
#include "object/jit.h"
#include "object/protocols.h"
#include "object/weak_reference.h"

namespace imugi {

namespace {

// A generator with no handlers is just dropped, unless it has a delegate to close.
bool ends_silently(Thread& t, Object& object) {
  if (object.type != t.types.generator) return false;
  auto& generator = object.as<Generator>();
  return generator.state == Generator::State::Finished ||
         (generator.code->exception_table->size == 0 && t.interpreter.hooks.delegate_of(generator.frame()) == nullptr);
}

// False if the finaliser has revived the object.
bool finalize_dying(Thread& t, Object& object) {
  if (t.collector.remembers_finalized() && t.collector.was_finalized(object)) return true;
  bool is_collected = object.type->has(type_flag::kCollected);
  object.refcount = 1;
  if (is_collected) t.collector.track(object);
  run_finalizer(t, object);
  if (--object.refcount != 0) {
    t.collector.mark_finalized(object);
    return false;
  }
  if (is_collected) Collector::untrack(object);
  return true;
}

[[gnu::always_inline]] inline void dismantle(Thread& t, Object& object) {
  if (object.type->slots.finalize != nullptr && !finalize_dying(t, object)) return;
  if (t.collector.remembers_finalized()) t.collector.forget_finalized(object);
  Type& type = *object.type;
  if (WeakList* list = weak_list(object); list != nullptr && list->first != nullptr) clear_weak_references(t, object);
  if (type.is_class()) clear_class_fields(object);
  if (type.layout.release != nullptr) type.layout.release(object);
  Heap::free(reinterpret_cast<char*>(&object) - type.prefix_size);
  if (type.is_class()) decref(&type);
}

[[gnu::noinline]] void destroy_any_instance(Object* object) {
  Thread& running = running_thread(*object);
  if (!object->type->has(type_flag::kCollected)) return dismantle(running, *object);
  if ((object->type == running.types.generator || object->type == running.types.coroutine) &&
      object->as<Generator>().state == Generator::State::Finished && !running.collector.remembers_finalized()) {
    auto& generator = object->as<Generator>();
    if (generator.weak_references.first != nullptr || generator.origin_or_finalizer || generator.handled.value)
      return destroy_native_container(object);
    untrack_dying(running.collector, generator);
    EdgeClearer()(generator.code, generator.name, generator.qualified_name);
    return Heap::free(&CollectorLinks::of(generator));
  }
  destroy_container(object, [object](Thread& t) { dismantle(t, *object); });
}

}  // namespace

void destroy(Object* object) noexcept { object->type->destroy(object); }

void destroy_instance(Object* object) {
  Type& type = *object->type;
  if (!is_plain_class(type) || type.slots.finalize != nullptr || pointer_at(*object, sizeof(Object)) != nullptr ||
      type.interpreter->collector.remembers_finalized()) {
    return destroy_any_instance(object);
  }
  destroy_core_container(object, [object] {
    // Nothing can look at this instance any more.
    InlineAttributes& attributes = InlineAttributes::at(*object, kPlainInstanceSize);
    for (size_t i = 0, count = std::max<size_t>(attributes.capacity, 1); i < count; ++i)
      decref_if_any(attributes.value(i));
    decref(object->type);
  });
}

void destroy_native_container(Object* object) {
  destroy_container(object, [object](Thread& t) {
    if (WeakList* list = weak_list(*object); list != nullptr && list->first != nullptr)
      clear_weak_references(t, *object);
    object->type->layout.release(*object);
    Heap::free(&CollectorLinks::of(*object));
  });
}

void destroy_postponed(Thread& t) {
  ++t.destroy_depth;
  while (Object* object = t.postponed_destruction) {
    t.postponed_destruction = reinterpret_cast<Object*>(std::exchange(CollectorLinks::of(*object).previous, nullptr));
    destroy(object);
  }
  --t.destroy_depth;
}

void run_finalizer(Thread& t, Object& object) {
  if (t.is_releasing_quietly && !ends_silently(t, object)) disturb(t);
  Ref<Exception> pending = t.has_error() ? t.take_error() : nullptr;
  object.type->slots.finalize(t, object);
  if (t.has_error()) t.report_unraisable(&object);
  if (pending) (void)t.restore_error(std::move(pending));
}

}  // namespace imugi
