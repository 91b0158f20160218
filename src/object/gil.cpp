#include "object/gil.h"

#include <unistd.h>

#include "object/interpreter.h"

namespace imugi {

void Gil::wait_for_turn(std::unique_lock<std::mutex>& lock, Thread& t) {
  auto is_shut_out = [&] { return keeper_ != nullptr && keeper_ != &t; };
  ++waiting_;
  while (holder_ != nullptr && !is_shut_out()) {
    released_.wait(lock, [this] { return !is_parked_; });
    if (holder_ == nullptr) break;
    uint64_t switches = switches_;
    std::chrono::microseconds interval(t.interpreter.switch_interval_microseconds.load());
    if (released_.wait_for(lock, interval) == std::cv_status::timeout && holder_ != nullptr && switches == switches_) {
      wanted_ = true;
      holder_->request_poll();
    }
  }
  --waiting_;
  if (is_shut_out()) {
    lock.unlock();
    while (true) pause();
  }
  holder_ = &t;
  ++switches_;
  wanted_ = false;
  taken_.notify_all();
}

void Gil::acquire(Thread& t) {
  std::unique_lock lock(mutex_);
  wait_for_turn(lock, t);
}

void Gil::release() {
  std::lock_guard lock(mutex_);
  holder_ = nullptr;
  if (waiting_ != 0) released_.notify_one();
}

void Gil::yield(Thread& t) {
  std::unique_lock lock(mutex_);
  if (keeper_ != nullptr || waiting_ == 0) {
    wanted_ = false;
    return;
  }
  uint64_t switches = switches_;
  holder_ = nullptr;
  released_.notify_one();
  taken_.wait(lock, [&] { return switches_ != switches; });
  wait_for_turn(lock, t);
}

void Gil::alert_holder() {
  std::lock_guard lock(mutex_);
  if (holder_ != nullptr) holder_->request_poll();
}

void Gil::set_parked(bool is_parked) {
  std::lock_guard lock(mutex_);
  is_parked_ = is_parked;
  if (!is_parked) released_.notify_all();
}

void Gil::reserve_for(Thread& keeper) {
  std::lock_guard lock(mutex_);
  keeper_ = &keeper;
}

}  // namespace imugi
