// _queue: SimpleQueue, whose put() never blocks and so is safe in __del__ and in signal handlers.
#include "modules/collections/deque.h"
#include "modules/semaphore.h"
#include "types/generic_alias.h"

namespace imugi {
namespace {

struct QueueState {
  Ref<Type> empty_error;
};

struct SimpleQueue : Deque {
  static const TypeSpec spec;
  Semaphore available;  // Its count is the number of items that no getter has claimed.
};

Result<Ref<>> construct_queue(Thread& t, Type& type, const Args& args) {
  if (type.slots.init == t.types.object->slots.init && (args.count > 0 || args.keywords != nullptr)) {
    return t.raise(exc::TypeError, "SimpleQueue() takes no {} arguments", args.count > 0 ? "positional" : "keyword");
  }
  auto self = TRY(allocate<SimpleQueue>(t, type));
  TRY(self->available.acquire(t));
  return self;
}

Result<void> queue_put_now(Thread& t, SimpleQueue& self, Object& item) {
  TRY(self.push_back(t, retain(item)));
  self.available.release();
  return {};
}

Result<void> queue_put(Thread& t, SimpleQueue& self, Object& item, bool, Object&) {
  return queue_put_now(t, self, item);
}

Result<Ref<>> queue_get(Thread& t, SimpleQueue& self, bool blocks, Object& given) {
  Nanoseconds timeout = blocks ? Semaphore::kForever : 0;
  if (blocks && !t.is_none(given) && (timeout = TRY(to_nanoseconds(t, given))) < 0) {
    return t.raise(exc::ValueError, "'timeout' must be a non-negative number");
  }
  if (TRY(self.available.acquire(t, timeout)) && self.size > 0) return self.pop_front();
  return t.raise(TRY(call(t, *t.state<QueueState>().empty_error)));
}

Result<Ref<>> queue_get_now(Thread& t, SimpleQueue& self) { return queue_get(t, self, false, *t.singletons.none); }
bool queue_is_empty(Thread&, SimpleQueue& self) { return self.size == 0; }
Size queue_size(Thread&, SimpleQueue& self) { return self.size; }

constexpr Method kQueueMethods[] = {
    method<queue_put>("put($self, /, item, block=True, timeout=None)"),
    method<queue_put_now>("put_nowait($self, /, item)"),
    method<queue_get>("get($self, /, block=True, timeout=None)"),
    method<queue_get_now>("get_nowait($self, /)"),
    method<queue_is_empty>("empty($self, /)"),
    method<queue_size>("qsize($self, /)"),
    kClassGetItem,
};

constinit const TypeSpec SimpleQueue::spec = {
    .name = "_queue.SimpleQueue",
    .flags = type_flag::kBaseType,
    .layout = layout_of<SimpleQueue>(),
    .slots = [](Slots& s) { s.construct = construct_queue; },
    .methods = kQueueMethods,
    .doc = "SimpleQueue()\n--\n\nA first-in, first-out queue between threads, of any length.",
};

Result<void> set_up_queue(Thread& t, Module& module) {
  t.state<QueueState>().empty_error = TRY(module.add_exception(t, "_queue.Empty", t.type(exc::Exception)));
  return module.add_types(t, {&SimpleQueue::spec});
}

}  // namespace

extern constinit const ModuleSpec kQueueModule = {"_queue", {}, set_up_queue};

}  // namespace imugi
