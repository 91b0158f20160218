// The lock that the threads of one interpreter share.
//
// A thread that has waited for a switch interval asks the holder to let go at its next poll. The holder then waits
// until someone else has really taken the lock, or it would nearly always win it straight back.
#pragma once

#include <condition_variable>
#include <mutex>

#include "object/thread.h"

namespace imugi {

class Gil {
 public:
  void acquire(Thread& t);
  void release();
  void yield(Thread& t);
  bool is_wanted() const { return wanted_.load(); }
  // Asks whoever holds it to poll. Safe from any thread.
  void alert_holder();
  // While the holder is away in the host's code, the waiters sleep rather than keep asking.
  void set_parked(bool is_parked);
  // From now on only `keeper` gets the lock; any other thread that asks for it sleeps for good.
  void reserve_for(Thread& keeper);

 private:
  void wait_for_turn(std::unique_lock<std::mutex>& lock, Thread& t);

  std::mutex mutex_;
  std::condition_variable released_;
  std::condition_variable taken_;
  Thread* holder_ = nullptr;
  Thread* keeper_ = nullptr;
  uint64_t switches_ = 0;
  int waiting_ = 0;
  bool is_parked_ = false;
  std::atomic<bool> wanted_ = false;
};

}  // namespace imugi
