// Weak references and proxies. Each living one is in its referent's list: those without a callback come first,
// and the rest stand newest first, which is the order in which their callbacks run.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct WeakReference : Object {
  static constexpr Kind kKind = Kind::WeakReference;

  Object* referent = nullptr;  // Null once it has died. Use get().
  Field<> callback;
  Hash cached_hash = -1;
  WeakReference* previous = nullptr;
  WeakReference* next = nullptr;

  // Borrowed, or null.
  Object* get() const { return referent != nullptr && referent->refcount > 0 ? referent : nullptr; }
  // Joins the list of `target`, behind `after` or at the front.
  void attach(Object& target, WeakReference* after);
  void detach();

  void traverse(Visitor& visit) { visit(callback); }
  void clear() {
    detach();
    callback = nullptr;
  }
};

// Null if the object cannot be weakly referenced.
inline WeakList* weak_list(Object& object) {
  int32_t offset = object.type->weak_offset;
  return offset == 0 ? nullptr : reinterpret_cast<WeakList*>(reinterpret_cast<char*>(&object) + offset);
}

// Kills the weak references to a dying object, then runs their callbacks.
void clear_weak_references(Thread& t, Object& object);
// Its two halves, for the collector. Meanwhile those with a callback wait in a chain through
// `next`; the first function adds to its end and gives the new end.
WeakReference** detach_weak_references(Object& object, WeakReference** tail);
void run_weak_callbacks(Thread& t, WeakReference* waiting);

}  // namespace imugi
