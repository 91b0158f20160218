// _thread's two kinds of lock.
#pragma once

#include "modules/semaphore.h"

namespace imugi {

struct Lock : Object {
  static const TypeSpec spec;
  Semaphore semaphore;
  bool is_locked = false;
  WeakList weak_references;

  // Not release(), which in a layout means its destruction.
  void unlock() {
    if (std::exchange(is_locked, false)) semaphore.release();
  }
};

extern const TypeSpec kReentrantLockSpec;

}  // namespace imugi
