// A lock that any thread may release, and whose wait gives up the GIL and answers to signals.
#pragma once

#include <semaphore.h>

#include "modules/system.h"

namespace imugi {

class Semaphore {
 public:
  static constexpr Nanoseconds kForever = -1;

  Semaphore() { reset(); }
  Semaphore(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  // False if the time ran out.
  Result<bool> acquire(Thread& t, Nanoseconds timeout = kForever) {
    if (sem_trywait(&semaphore_) == 0) return true;
    if (timeout == 0) return false;
    timespec deadline = to_timespec(deadline_after(timeout));
    auto wait = [&] {
      return timeout == kForever ? sem_wait(&semaphore_) : sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &deadline);
    };
    return TRY(blocking(t, wait)) == 0;
  }
  // Deaf to signals, for restoring a lock while an exception may be on its way.
  void acquire_regardless(Thread& t) {
    if (sem_trywait(&semaphore_) == 0) return;
    Unlocked unlocked(t);
    while (sem_wait(&semaphore_) != 0) continue;
  }
  void release() { sem_post(&semaphore_); }
  // Makes it free again, in the child of a fork.
  void reset() { sem_init(&semaphore_, 0, 1); }

 private:
  sem_t semaphore_;
};

}  // namespace imugi
