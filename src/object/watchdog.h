// Stops an interpreter at a deadline, from a thread that lasts only while deadlines keep coming.
//
// Reading the clock at polls would not do, since one step can take any time.
#pragma once

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "object/object.h"

namespace imugi {

// All of these need the GIL.
class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  explicit Watchdog(Interpreter& interpreter) : interpreter_(interpreter) {}
  Watchdog(const Watchdog&) = delete;
  ~Watchdog();

  // Once this returns, the deadline before it stops nothing.
  void set_deadline(Clock::time_point deadline);
  Clock::time_point deadline() const { return deadline_; }
  // In the child, which has no copy of the thread.
  void after_fork();

 private:
  enum class State : uint8_t { Absent, Watching, Ended };

  void start();
  void watch();

  Interpreter& interpreter_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Clock::time_point deadline_ = kNever;
  Clock::time_point next_look_ = kNever;
  pthread_t thread_{};
  State state_ = State::Absent;
  bool is_dismissed_ = false;
  bool has_had_deadline_ = false;  // Since the thread last looked.
};

}  // namespace imugi
