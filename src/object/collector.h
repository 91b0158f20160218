// The cycle collector: three generations of objects that can hold references, each a ring through their links.
//
// Allocation only asks for a collection. It runs at the next poll, so native code never sees one between two
// allocations, and an object may be tracked before its fields are filled.
#pragma once

#include "object/object.h"

namespace imugi {

// Stands just before the head of an object whose type is collected.
struct CollectorLinks {
  CollectorLinks* next;  // Null when untracked.
  CollectorLinks* previous;

  Object* object() { return reinterpret_cast<Object*>(this + 1); }
  static CollectorLinks& of(Object& object) { return reinterpret_cast<CollectorLinks*>(&object)[-1]; }
};

// Receives an object's edges.
class Visitor {
 public:
  using Callback = void (*)(Object&, void* context);
  Visitor(Callback callback, void* context) : callback_(callback), context_(context) {}

  void one(Object* object) {
    if (object != nullptr) callback_(*object, context_);
  }
  template <class... Edges>
  void operator()(const Edges&... edges) {
    (one(head_of(edges.get())), ...);
  }

 private:
  Callback callback_;
  void* context_;
};

// Visits every reference that `object` holds, including a subclass's attributes.
void traverse(Object& object, Visitor& visit);

class Collector {
 public:
  static constexpr int kGenerations = 3;
  struct Generation {
    CollectorLinks ring;
    Size threshold;
    Size count;
    Size collections, collected;
  };

  Collector();
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector();

  void track(Object& object) {
    CollectorLinks& links = CollectorLinks::of(object);
    CollectorLinks& ring = generations[0].ring;
    links.next = &ring;
    links.previous = ring.previous;
    ring.previous->next = &links;
    ring.previous = &links;
  }
  static void untrack(Object& object) {
    CollectorLinks& links = CollectorLinks::of(object);
    if (links.next == nullptr) return;
    links.next->previous = links.previous;
    links.previous->next = links.next;
    links.next = links.previous = nullptr;
  }
  static bool is_tracked(Object& object);

  // Collects this generation and the younger ones, with gc.callbacks around it. Gives the objects found unreachable.
  Size collect(Thread& t, int generation = kGenerations - 1);
  void collect_if_due(Thread& t);
  // Call after changing `enabled` or a threshold.
  void reschedule();
  // Visits each tracked object of a generation, oldest first. The visitor must not free any.
  void visit_generation(int generation, Visitor& visit);
  void visit_all(Visitor& visit);  // The same for every generation, and for the frozen objects before them.
  void freeze();
  void unfreeze();
  Size frozen_count();

  // __del__ runs once for an object, however often it is revived.
  bool was_finalized(Object& object) const;
  bool mark_finalized(Object& object);  // False if there is no memory for that.
  void forget_finalized(Object& object);
  bool remembers_finalized() const { return finalized_count_ != 0; }

  Generation generations[kGenerations] = {};
  Size trigger = 0;  // The young count that asks for a collection.
  bool enabled = true;
  bool is_under_stress = false;  // For tests: every poll is due, and collects.
  int debug_flags = 0;
  Ref<List> garbage;  // gc.garbage and gc.callbacks; null until the module makes them.
  Ref<List> callbacks;

 private:
  struct FinalizedSet;
  Size collect_generation(Thread& t, int generation);
  void run_callbacks(Thread& t, const char* phase, int generation, Size collected);

  CollectorLinks frozen_;
  bool running_ = false;
  Size patience_;  // With the default threshold, how many times that the young count may reach.
  Size long_lived_ = 0;
  Size newly_long_lived_ = 0;
  FinalizedSet* finalized_;
  size_t finalized_count_ = 0;
};

}  // namespace imugi
