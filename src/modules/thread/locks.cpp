#include "modules/thread/locks.h"

namespace imugi {
namespace {

Result<Nanoseconds> lock_timeout(Thread& t, int blocking, Object* given) {
  Nanoseconds timeout = given != nullptr ? TRY(to_nanoseconds(t, *given)) : -kSecond;
  if (timeout == -kSecond) return blocking != 0 ? Semaphore::kForever : 0;
  if (blocking == 0) return t.raise(exc::ValueError, "can't specify a timeout for a non-blocking call");
  if (timeout < 0) return t.raise(exc::ValueError, "timeout value must be positive");
  return timeout;
}

Result<bool> lock_acquire(Thread& t, Lock& self, int blocking, Object* timeout) {
  if (!TRY(self.semaphore.acquire(t, TRY(lock_timeout(t, blocking, timeout))))) return false;
  return self.is_locked = true;
}

Result<bool> lock_enter(Thread& t, Lock& self) { return lock_acquire(t, self, 1, nullptr); }

Result<void> lock_release(Thread& t, Lock& self) {
  if (!self.is_locked) return t.raise(exc::RuntimeError, "release unlocked lock");
  self.unlock();
  return {};
}

Result<void> lock_exit(Thread& t, Lock& self, const Args&) { return lock_release(t, self); }
bool lock_is_locked(Thread&, Lock& self) { return self.is_locked; }

void lock_reset(Thread&, Lock& self) {
  self.semaphore.reset();
  self.is_locked = false;
}

Result<Ref<Str>> lock_repr(Thread& t, Lock& self) {
  return Str::format(t, "<{} {} object at {}>", self.is_locked ? "locked" : "unlocked", *self.type,
                     static_cast<const void*>(&self));
}

constexpr Method kLockMethods[] = {
    method<lock_acquire>("acquire($self, /, blocking=True, timeout=?)",
                         "Wait for the lock; tell whether it was taken."),
    method<lock_acquire>("acquire_lock($self, /, blocking=True, timeout=?)"),
    method<lock_release>("release($self, /)", "Free the lock. Any thread may do so."),
    method<lock_release>("release_lock($self, /)"),
    method<lock_is_locked>("locked($self, /)"),
    method<lock_is_locked>("locked_lock($self, /)"),
    method<lock_enter>("__enter__($self, /)"),
    method<lock_exit>("__exit__($self, /, *details)"),
    method<lock_reset>("_at_fork_reinit($self, /)"),
};

struct ReentrantLock : Object {
  Semaphore semaphore;
  uint64_t owner = 0;
  uint64_t depth = 0;
  WeakList weak_references;
};

bool reentrant_is_owned(Thread& t, ReentrantLock& self) { return self.depth > 0 && self.owner == t.id; }

Result<bool> reentrant_acquire(Thread& t, ReentrantLock& self, int blocking, Object* given) {
  Nanoseconds timeout = TRY(lock_timeout(t, blocking, given));
  if (!reentrant_is_owned(t, self) && !TRY(self.semaphore.acquire(t, timeout))) return false;
  self.owner = t.id;
  ++self.depth;
  return true;
}

Result<bool> reentrant_enter(Thread& t, ReentrantLock& self) { return reentrant_acquire(t, self, 1, nullptr); }

Result<void> reentrant_release(Thread& t, ReentrantLock& self) {
  if (!reentrant_is_owned(t, self)) return t.raise(exc::RuntimeError, "cannot release un-acquired lock");
  if (--self.depth == 0) {
    self.owner = 0;
    self.semaphore.release();
  }
  return {};
}

Result<void> reentrant_exit(Thread& t, ReentrantLock& self, const Args&) { return reentrant_release(t, self); }

// A Condition gives the lock up entirely while it waits, and then takes it back to the same depth.
Result<Ref<Tuple>> reentrant_give_up(Thread& t, ReentrantLock& self) {
  if (self.depth == 0) return t.raise(exc::RuntimeError, "cannot release un-acquired lock");
  Ref<Tuple> state = TRY(tuple_of(t, self.depth, self.owner));
  self.depth = self.owner = 0;
  self.semaphore.release();
  return state;
}

Result<void> reentrant_take_back(Thread& t, ReentrantLock& self, Tuple& state) {
  if (state.size != 2)
    return t.raise(exc::TypeError, "_acquire_restore() argument 1 must be sequence of length 2, not {}", state.size);
  uint64_t depth = TRY(convert_uint64(t, state[0])), owner = TRY(convert_uint64(t, state[1]));
  TRY(self.semaphore.acquire_despite_signals(t));  // An exception may be on its way already.
  self.depth = depth;
  self.owner = owner;
  return {};
}

uint64_t reentrant_depth(Thread& t, ReentrantLock& self) { return self.owner == t.id ? self.depth : 0; }

void reentrant_reset(Thread&, ReentrantLock& self) {
  self.semaphore.reset();
  self.depth = self.owner = 0;
}

Result<Ref<Str>> reentrant_repr(Thread& t, ReentrantLock& self) {
  return Str::format(t, "<{} {} object owner={} count={} at {}>", self.depth > 0 ? "locked" : "unlocked", *self.type,
                     self.owner, self.depth, static_cast<const void*>(&self));
}

constexpr Method kReentrantLockMethods[] = {
    method<reentrant_acquire>("acquire($self, /, blocking=True, timeout=?)"),
    method<reentrant_release>("release($self, /)"),
    method<reentrant_enter>("__enter__($self, /)"),
    method<reentrant_exit>("__exit__($self, /, *details)"),
    method<reentrant_is_owned>("_is_owned($self, /)"),
    method<reentrant_depth>("_recursion_count($self, /)"),
    method<reentrant_give_up>("_release_save($self, /)"),
    method<reentrant_take_back>("_acquire_restore($self, state, /)"),
    method<reentrant_reset>("_at_fork_reinit($self, /)"),
};

}  // namespace

constinit const TypeSpec Lock::spec = {
    .name = "_thread.lock",
    .layout = layout_of<Lock>(),
    .slots = [](Slots& s) { s.repr = slot<lock_repr>; },
    .methods = kLockMethods,
};

constinit const TypeSpec kReentrantLockSpec = {
    .name = "_thread.RLock",
    .flags = type_flag::kBaseType,
    .layout = layout_of<ReentrantLock>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<ReentrantLock>;
          s.repr = slot<reentrant_repr>;
        },
    .methods = kReentrantLockMethods,
    .doc = "A lock that its owner may take again, and must then release as often.",
};

}  // namespace imugi
