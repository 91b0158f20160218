#include "object/weak_reference.h"
#include "object/exception.h"
#include "object/jit.h"
#include "object/protocols.h"

namespace imugi {

void WeakReference::attach(Object& target, WeakReference* after) {
  referent = &target;
  previous = after;
  next = std::exchange(after != nullptr ? after->next : weak_list(target)->first, this);
  if (next != nullptr) next->previous = this;
}

void WeakReference::detach() {
  if (referent == nullptr) return;
  (previous != nullptr ? previous->next : weak_list(*referent)->first) = next;
  if (next != nullptr) next->previous = previous;
  referent = nullptr;
  previous = next = nullptr;
}

WeakReference** detach_weak_references(Object& object, WeakReference** tail) {
  while (WeakReference* reference = weak_list(object)->first) {
    reference->detach();
    if (!reference->callback || reference->refcount == 0) continue;
    incref(reference);
    *std::exchange(tail, &reference->next) = reference;
  }
  return tail;
}

void run_weak_callbacks(Thread& t, WeakReference* waiting) {
  if (waiting == nullptr) return;
  disturb(t);
  Ref<Exception> pending = t.take_error();
  while (waiting != nullptr) {
    Ref<WeakReference> reference = adopt(waiting);
    waiting = std::exchange(reference->next, nullptr);
    Ref<> callback = reference->callback.take();
    if (callback && !call(t, *callback, *reference).or_null()) t.report_unraisable(callback.get());
  }
  (void)t.restore_error(std::move(pending));
}

void clear_weak_references(Thread& t, Object& object) {
  WeakReference* waiting = nullptr;
  detach_weak_references(object, &waiting);
  run_weak_callbacks(t, waiting);
}

}  // namespace imugi
