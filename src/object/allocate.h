// Making objects, and describing their C++ structs to the runtime.
//
//   struct Pair : Object {
//     static const TypeSpec spec;
//     Field<> first, second;
//     void edges(auto& visit) { visit(first, second); }
//   };
//
// layout_of<T>() looks for these, all optional:
//   edges(visit)                 lists every Field, or Ref, once; instances then take part in cycle collection
//   traverse(Visitor&), clear()  the same by hand, for containers; release() too if dying differs from clearing
//   kAcyclic                     has edges but can never be in a cycle, so it needs no tracking
//   ~T()                         frees buffers and other resources, after the edges are gone
//   Field<Dict> dict             gives instances a __dict__ (also list it in edges)
//   WeakList weak_references     lets them be weakly referenced
//   kItemSize                    instances end in a variable part
#pragma once

#include <new>

#include "object/collector.h"
#include "object/thread.h"

namespace imugi {

struct EdgeClearer {
  template <class... Edges>
  void operator()(Edges&... edges) {
    ((edges = nullptr), ...);
  }
};

template <class T>
constexpr Layout layout_of() {
  constexpr bool kHasEdges = requires(T & object, Visitor & visit) { object.edges(visit); };
  constexpr bool kTraverses = requires(T & object, Visitor & visit) { object.traverse(visit); };
  constexpr auto clear = [](Object& object) {
    if constexpr (kTraverses) {
      object.as<T>().clear();
    } else if constexpr (kHasEdges) {
      EdgeClearer clearer;
      object.as<T>().edges(clearer);
    }
  };
  Layout layout{.size = sizeof(T)};
  if constexpr (requires { T::kItemSize; }) layout.item_size = T::kItemSize;
  if constexpr (requires { T::kKind; }) layout.kind = T::kKind;
  if constexpr (requires(T & object) { object.dict.get(); }) layout.dict_offset = offsetof(T, dict);
  if constexpr (requires(T & object) { object.weak_references.first; })
    layout.weak_offset = offsetof(T, weak_references);
  if constexpr (requires(Object * object) { T::destroy_exact(object); }) layout.destroy = T::destroy_exact;
  if constexpr (kTraverses) {
    layout.traverse = [](Object& object, Visitor& visit) { object.as<T>().traverse(visit); };
  } else if constexpr (kHasEdges && !requires { T::kAcyclic; }) {
    layout.traverse = [](Object& object, Visitor& visit) { object.as<T>().edges(visit); };
  }
  layout.clear = clear;
  layout.release = [](Object& object) {
    if constexpr (requires(T & typed) { typed.release(); }) {
      object.as<T>().release();
    } else {
      decltype(clear){}(object);
    }
    object.as<T>().~T();
  };
  return layout;
}

// Zeroed memory for an instance of `type` with `extra` more bytes, its head set and tracked if the type is collected.
Result<Object*> allocate_instance(Thread& t, Type& type, size_t extra);

// A new instance of `type`, which is T's type or a subclass of it. Members start as their initialisers say, or zero.
template <class T>
Result<Ref<T>> allocate(Thread& t, Type& type, size_t extra = 0) {
  Object* memory = TRY(allocate_instance(t, type, extra));
  T* object = new (memory) T();
  object->refcount = 1;
  object->type = &type;
  return adopt(object);
}

template <HasOwnSpec T>
Result<Ref<T>> allocate(Thread& t) {
  return allocate<T>(t, t.type(T::spec));
}

// The quick forms for the exact core types. Only the head is set: the caller fills in the rest at once.
template <class T>
Result<Ref<T>> allocate_leaf(Thread& t, Type& type, size_t size = sizeof(T)) {
  auto* object = static_cast<T*>(t.heap.allocate(size, Heap::Use::Object));
  if (object == nullptr) [[unlikely]]
    return t.raise_no_memory();
  object->refcount = 1;
  object->type = &type;
  return adopt(object);
}

inline void count_allocation(Thread& t) {
  if (++t.collector.generations[0].count > t.collector.trigger) [[unlikely]]
    t.request_poll();
}

template <class T>
Result<Ref<T>> allocate_tracked(Thread& t, Type& type, size_t size = sizeof(T)) {
  auto* links = static_cast<CollectorLinks*>(t.heap.allocate(sizeof(CollectorLinks) + size, Heap::Use::Object));
  if (links == nullptr) [[unlikely]]
    return t.raise_no_memory();
  auto* object = static_cast<T*>(links->object());
  object->refcount = 1;
  object->type = &type;
  t.collector.track(*object);
  count_allocation(t);
  return adopt(object);
}

// Changes the size of an exact, untracked object that nothing else refers to. It may move; on failure it stays.
template <class T>
Result<void> resize_leaf(Thread& t, Ref<T>& object, size_t size) {
  void* moved = t.heap.reallocate(object.get(), size, Heap::Use::Object);
  if (moved == nullptr) return t.raise_no_memory();
  (void)object.release();
  object = adopt(static_cast<T*>(moved));
  return {};
}

}  // namespace imugi
