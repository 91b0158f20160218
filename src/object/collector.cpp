// While a ring is examined, each member's `previous` holds (references from outside the ring) << 1 | 1. That low
// bit also says "not yet known to be reachable", so no other memory is needed.
#include "object/collector.h"

#include <algorithm>
#include <unordered_set>

#include "object/exception.h"
#include "object/finalization_order.h"
#include "object/instance.h"
#include "object/jit.h"
#include "object/lifetime.h"
#include "object/list.h"
#include "object/protocols.h"
#include "object/weak_reference.h"

namespace imugi {

namespace {

constexpr Size kDefaultThresholds[] = {700, 10, 10};
// Most young containers die by their counts, so with the default settings the collector waits for many more, and for
// more still while it finds next to nothing.
constexpr Size kLeastPatience = 10, kMostPatience = 160;
constexpr int kSaveAllFlag = 32;

using Links = CollectorLinks;

void make_empty(Links& ring) { ring.next = ring.previous = &ring; }

void append_link(Links& ring, Links& links) {
  links.next = &ring;
  links.previous = ring.previous;
  ring.previous = ring.previous->next = &links;
}

void move_link(Links& links, Links& ring) {
  Collector::untrack(*links.object());
  append_link(ring, links);
}

void splice(Links& from, Links& to) {
  if (from.next == &from) return;
  to.previous->next = from.next;
  from.next->previous = to.previous;
  to.previous = from.previous;
  to.previous->next = &to;
  make_empty(from);
}

Size ring_size(Links& ring) {
  Size count = 0;
  for (Links* links = ring.next; links != &ring; links = links->next) ++count;
  return count;
}

void visit_ring(Links& ring, Visitor& visit) {
  for (Links* links = ring.next; links != &ring; links = links->next) visit.one(links->object());
}

uintptr_t& mark_of(Links& links) { return reinterpret_cast<uintptr_t&>(links.previous); }

bool is_candidate(Object& object) {
  return object.type->has(type_flag::kCollected) && (mark_of(Links::of(object)) & 1) != 0;
}

bool can_never_be_in_cycle(Object& object) {
  if (!is_exact<Tuple>(object)) return false;
  return std::all_of(object.as<Tuple>().begin(), object.as<Tuple>().end(), [](Object* item) {
    return item != nullptr &&
           (!item->type->has(type_flag::kCollected) || (is_exact<Tuple>(*item) && Links::of(*item).next == nullptr));
  });
}

// traverse() for the collector's inner loops: the usual containers need no call for each edge.
template <class F>
[[gnu::always_inline]] inline void for_each_edge(Object& object, F visit) {
  auto visit_all = [&](std::span<Object* const> edges) {
    for (Object* edge : edges) {
      if (edge != nullptr) visit(*edge);
    }
  };
  Type& type = *object.type;
  if (type.exact_kind == Kind::Tuple) return visit_all(object.as<Tuple>().span());
  if (type.exact_kind == Kind::List) return visit_all(object.as<List>().span());
  if (is_plain_class(type)) {
    InlineAttributes& attributes = InlineAttributes::of(object);
    visit_all({&attributes.value(0), std::max<size_t>(attributes.capacity, 1)});
    return visit(type);
  }
  Visitor visitor([](Object& edge, void* context) { (*static_cast<F*>(context))(edge); }, &visit);
  traverse(object, visitor);
}

void mark_reachable(Links& ring) {
  for (Links* links = ring.next; links != &ring; links = links->next)
    mark_of(*links) = links->object()->refcount << 1 | 1;
  for (Links* links = ring.next; links != &ring; links = links->next) {
    for_each_edge(*links->object(), [](Object& object) {
      if (is_candidate(object)) mark_of(Links::of(object)) -= 2;
    });
  }

  Links* stack = nullptr;
  auto push = [&stack](Object& object) {
    if (is_candidate(object)) Links::of(object).previous = std::exchange(stack, &Links::of(object));
  };
  for (Links* links = ring.next; links != &ring; links = links->next) {
    if (mark_of(*links) == 1) continue;
    push(*links->object());
    while (stack != nullptr) for_each_edge(*std::exchange(stack, stack->previous)->object(), push);
  }
}

// Empties `ring` into the other two, keeping the order. Gives the number of survivors.
Size separate(Links& ring, Links& reachable, Links& unreachable) {
  mark_reachable(ring);
  Size survivors = 0;
  for (Links* next = ring.next; next != &ring;) {
    Links& links = *std::exchange(next, next->next);
    if ((mark_of(links) & 1) != 0) {
      append_link(unreachable, links);
    } else if (can_never_be_in_cycle(*links.object())) {
      links.next = links.previous = nullptr;
    } else {
      append_link(reachable, links);
      ++survivors;
    }
  }
  make_empty(ring);
  return survivors;
}

// Compiled code holds no references to what it has found in a watched class or dict, though it may be using that.
bool holds_watched(Links& ring) {
  for (Links* links = ring.next; links != &ring; links = links->next) {
    Object& object = *links->object();
    if (is<Type>(object) ? object.as<Type>().is_watched : is<Dict>(object) && object.as<Dict>().is_watched) return true;
  }
  return false;
}

// Calls `f` on each object, which may free any of them, and moves the ones that remain to `done`.
template <class F>
void drain(Links& ring, Links& done, F&& f) {
  while (ring.next != &ring) {
    Ref<> object = retain(*ring.next->object());
    move_link(*ring.next, done);
    f(*object);
  }
}

// Kills the weak references to garbage. A reference that is garbage itself loses its callback, which could otherwise
// see objects that are being taken apart.
void kill_weak_references(Thread& t, Links& garbage) {
  for (Links* links = garbage.next; links != &garbage; links = links->next) {
    if (is<WeakReference>(*links->object())) links->object()->as<WeakReference>().detach();
  }
  WeakReference* waiting = nullptr;
  WeakReference** tail = &waiting;
  for (Links* links = garbage.next; links != &garbage; links = links->next) {
    if (weak_list(*links->object()) != nullptr) tail = detach_weak_references(*links->object(), tail);
  }
  run_weak_callbacks(t, waiting);
}

}  // namespace

void traverse(Object& object, Visitor& visit) {
  Type& type = *object.type;
  if (type.is_class()) traverse_class_fields(object, visit);
  if (type.layout.traverse != nullptr) type.layout.traverse(object, visit);
}

struct Collector::FinalizedSet : std::unordered_set<Object*> {};

Collector::Collector() : patience_(kLeastPatience), finalized_(new FinalizedSet) {
  for (int i = 0; i < kGenerations; ++i) {
    make_empty(generations[i].ring);
    generations[i].threshold = kDefaultThresholds[i];
  }
  make_empty(frozen_);
  reschedule();
}

Collector::~Collector() { delete finalized_; }

bool Collector::is_tracked(Object& object) {
  return object.type->has(type_flag::kCollected) && Links::of(object).next != nullptr;
}

void Collector::reschedule() {
  Size threshold = generations[0].threshold;
  if (threshold == kDefaultThresholds[0]) threshold = is_under_stress ? -kMaxSize : threshold * patience_;
  trigger = enabled && threshold != 0 && !running_ ? threshold : kMaxSize;
}

void Collector::collect_if_due(Thread& t) {
  if (t.heap.is_pressed()) [[unlikely]] {
    if (enabled) collect(t);
    t.heap.relieve();
  }
  if (generations[0].count <= trigger) return;
  int generation = generations[1].count > generations[1].threshold ? 1 : 0;
  // A full collection waits until the heap has grown by half, which keeps the total cost linear.
  if (generations[2].count > generations[2].threshold && newly_long_lived_ >= long_lived_ / 2) generation = 2;
  Size examined = generations[0].count, patience = patience_;
  bool was_in_vain = collect(t, generation) < examined / 16;
  patience_ = was_in_vain ? std::min(patience * 2, kMostPatience) : std::max(patience / 4, kLeastPatience);
  reschedule();
}

Size Collector::collect(Thread& t, int generation) {
  if (running_) return 0;
  running_ = true;
  patience_ = kLeastPatience;  // A program that asks for a collection expects cycles.
  reschedule();
  Ref<Exception> pending = t.take_error();
  run_callbacks(t, "start", generation, 0);
  Size collected = collect_generation(t, generation);
  run_callbacks(t, "stop", generation, collected);
  (void)t.restore_error(std::move(pending));
  running_ = false;
  reschedule();
  return collected;
}

Size Collector::collect_generation(Thread& t, int generation) {
  Links young, dead, finalized;
  for (Links* ring : {&young, &dead, &finalized}) make_empty(*ring);
  for (int i = generation; i >= 0; --i) {
    splice(generations[i].ring, young);
    generations[i].count = 0;
  }
  bool is_full = generation == kGenerations - 1;
  if (!is_full) ++generations[generation + 1].count;
  Links& older = generations[is_full ? generation : generation + 1].ring;

  Size survivors = separate(young, older, dead);
  if (holds_watched(dead)) {
    reveal_everything(t);
    splice(dead, young);
    survivors += separate(young, older, dead);
  }
  if (generation == kGenerations - 2) newly_long_lived_ += survivors;
  if (is_full) {
    long_lived_ = survivors;
    newly_long_lived_ = 0;
  }

  kill_weak_references(t, dead);
  bool any_finalizer = false;
  // Without the memory to note it, the object survives until a later collection, and so does all that it holds.
  auto finalize = [&](Object& object) {
    mark_finalized(object) ? run_finalizer(t, object) : move_link(Links::of(object), older);
  };
  std::vector<Ref<>> resources;
  drain(dead, finalized, [&](Object& object) {
    if (object.type->slots.finalize == nullptr || was_finalized(object)) return;
    any_finalizer = true;
    is_resource(object) ? resources.push_back(retain(object)) : finalize(object);
  });
  sort_outermost_first(resources);
  for (Ref<>& resource : resources) {
    if (resource->type->slots.finalize != nullptr) finalize(*resource);
    resource = nullptr;
  }
  if (any_finalizer) {
    separate(finalized, older, dead);  // Whatever they revived survives.
    kill_weak_references(t, dead);     // They may have made new ones, which would lead to half-cleared objects.
  } else {
    splice(finalized, dead);
  }

  Size collected = ring_size(dead);
  drain(dead, older, [&](Object& object) {
    if ((debug_flags & kSaveAllFlag) != 0 && garbage) {
      if (garbage->append(t, retain(object)).failed()) t.clear_error();
      return;
    }
    if (object.type->is_class()) clear_class_fields(object);
    if (object.type->layout.clear != nullptr) object.type->layout.clear(object);
  });
  ++generations[generation].collections;
  generations[generation].collected += collected;
  return collected;
}

void Collector::run_callbacks(Thread& t, const char* phase, int generation, Size collected) {
  auto run = [&](Object& callback) -> Result<void> {
    Ref<Dict> info = TRY(Dict::make(t));
    TRY(info->set(t, "generation", TRY(Int::make(t, generation))));
    TRY(info->set(t, "collected", TRY(Int::make(t, collected))));
    TRY(info->set(t, "uncollectable", TRY(Int::make(t, 0))));
    TRY(call(t, callback, phase, *info));
    return {};
  };
  for (Size i = 0; callbacks && i < callbacks->size; ++i) {
    Ref<> callback = retain((*callbacks)[i]);
    if (run(*callback).failed()) t.report_unraisable(callback.get());
  }
}

void Collector::visit_generation(int generation, Visitor& visit) { visit_ring(generations[generation].ring, visit); }

void Collector::visit_all(Visitor& visit) {
  visit_ring(frozen_, visit);
  for (int generation = kGenerations - 1; generation >= 0; --generation) visit_generation(generation, visit);
}

void Collector::freeze() {
  for (Generation& generation : generations) {
    splice(generation.ring, frozen_);
    generation.count = 0;
  }
}

void Collector::unfreeze() { splice(frozen_, generations[kGenerations - 1].ring); }

Size Collector::frozen_count() { return ring_size(frozen_); }

bool Collector::was_finalized(Object& object) const { return finalized_->contains(&object); }

bool Collector::mark_finalized(Object& object) try {
  finalized_->insert(&object);
  finalized_count_ = finalized_->size();
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void Collector::forget_finalized(Object& object) { finalized_count_ -= finalized_->erase(&object); }

}  // namespace imugi
