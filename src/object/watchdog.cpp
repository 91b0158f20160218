#include "object/watchdog.h"

#include <csignal>

#include "object/interpreter.h"

namespace imugi {

using namespace std::chrono_literals;

Watchdog::~Watchdog() {
  {
    std::lock_guard lock(mutex_);
    if (state_ == State::Absent) return;
    is_dismissed_ = true;
    changed_.notify_one();
  }
  pthread_join(thread_, nullptr);
}

// A later deadline wakes nobody, so a run of short calls costs no system call.
void Watchdog::set_deadline(Clock::time_point deadline) {
  if (deadline == deadline_) return;
  std::lock_guard lock(mutex_);
  deadline_ = deadline;
  if (deadline == kNever) return;
  has_had_deadline_ = true;
  if (state_ != State::Watching) return start();
  if (deadline < next_look_) changed_.notify_one();
}

void Watchdog::after_fork() {
  Interpreter& interpreter = interpreter_;
  Clock::time_point deadline = deadline_;
  (new (this) Watchdog(interpreter))->set_deadline(deadline);  // The old mutex may be held for good.
}

void Watchdog::start() {
  if (state_ == State::Ended) pthread_join(thread_, nullptr);
  // The thread must take none of the process's signals.
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  auto run = [](void* self) -> void* {
    static_cast<Watchdog*>(self)->watch();
    return nullptr;
  };
  state_ = pthread_create(&thread_, nullptr, run, this) == 0 ? State::Watching : State::Absent;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (state_ == State::Absent) interpreter_.request_stop(Limit::Time);  // Nothing may run unwatched.
}

void Watchdog::watch() {
  constexpr auto kIdleLife = 1s;
  constexpr auto kReminderInterval = 20ms;
  std::unique_lock lock(mutex_);
  while (!is_dismissed_ && (std::exchange(has_had_deadline_, false) || deadline_ != kNever)) {
    Clock::time_point now = Clock::now();
    next_look_ = std::min(deadline_, now + kIdleLife);
    if (now >= deadline_) {
      interpreter_.request_stop(Limit::Time);
      auto handler = interpreter_.config.overrun_handler;
      if (handler != nullptr && now - deadline_ >= kReminderInterval) handler(now - deadline_);
      next_look_ = now + kReminderInterval;
    }
    changed_.wait_until(lock, next_look_);
  }
  state_ = State::Ended;
}

}  // namespace imugi
