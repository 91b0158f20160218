// A lock that any thread may release, and whose wait gives up the GIL and answers to signals.
#pragma once

#include "modules/waiting.h"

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
    return wait_for_semaphore(t, semaphore_, timeout == kForever ? kNever : deadline_after(timeout));
  }
  // Only a limit ends this wait.
  Result<void> acquire_despite_signals(Thread& t) { return wait_despite_signals(t, semaphore_); }
  void release() { sem_post(&semaphore_); }
  // Makes it free again, in the child of a fork.
  void reset() { sem_init(&semaphore_, 0, 1); }

 private:
  sem_t semaphore_;
};

}  // namespace imugi
