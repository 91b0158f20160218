// Waits that a limit can cut short.
//
// Only a signal would interrupt a system call, and signals are the host's. So an interpreter that may be stopped waits
// a slice of time at once, and starts a transfer only when it cannot block. Any other makes the plain call.
#pragma once

#include <poll.h>
#include <semaphore.h>

#include <functional>

#include "modules/system.h"

namespace imugi {

inline constexpr Nanoseconds kNever = INT64_MAX;
inline constexpr Nanoseconds kMillisecond = kSecond / 1000;
inline constexpr Nanoseconds kWaitSlice = 10 * kMillisecond;

// Needs no GIL.
bool must_stop_waiting(const Thread& t);

// Runs `wait(longest)` without the GIL until it gives something other than 0, which means that its time ran out, or
// until the deadline. `longest` may be kNever. Otherwise like blocking().
template <class Wait>
Result<int> wait_until(Thread& t, Nanoseconds deadline, Wait wait) {
  return blocking(t, [&]() -> int {
    for (;;) {
      Nanoseconds left = deadline == kNever ? kNever : std::max<Nanoseconds>(deadline - read_clock(), 0);
      if (!t.is_stoppable || left <= kWaitSlice) return wait(left);
      if (int result = wait(kWaitSlice)) return result;
      if (must_stop_waiting(t)) return errno = EINTR, -1;
    }
  });
}

// The timeout argument of a system call.
class Timeout {
 public:
  explicit Timeout(Nanoseconds longest) : longest_(longest), time_(to_timespec(longest)) {}
  const timespec* pointer() const { return longest_ == kNever ? nullptr : &time_; }
  int milliseconds() const {
    return longest_ == kNever ? -1 : static_cast<int>((longest_ + kMillisecond - 1) / kMillisecond);
  }

 private:
  Nanoseconds longest_;
  timespec time_;
};

// Both are false if the deadline came first.
Result<bool> wait_for_semaphore(Thread& t, sem_t& semaphore, Nanoseconds deadline);
Result<bool> wait_for_descriptor(Thread& t, int descriptor, short events, Nanoseconds deadline);
// Only a limit ends this one.
Result<void> wait_despite_signals(Thread& t, sem_t& semaphore);

bool is_blocking(int descriptor);
// Returns at a moment when the descriptor is ready, or at once if it never blocks.
Result<void> await_readiness(Thread& t, int descriptor, short events);

// Like blocking(), for a transfer. It keeps the GIL for the call, so that no other thread uses the readiness up first.
template <class Call>
auto when_ready(Thread& t, int descriptor, short events, Call call) -> Result<decltype(call())> {
  if (!t.is_stoppable) return blocking(t, call);
  for (;;) {
    TRY(await_readiness(t, descriptor, events));
    auto result = call();
    if (result != -1 || (errno != EINTR && (errno != EAGAIN || !is_blocking(descriptor)))) return result;
    TRY(t.check_signals());
  }
}

// These two give -1 with errno set, like blocking().
Result<Size> read_descriptor(Thread& t, int descriptor, void* target, Size size);
Result<Size> write_descriptor(Thread& t, int descriptor, std::string_view bytes);

// `wait(options)` is one of the waitpid() family, and gives 0 if no child has changed. It raises on failure.
Result<int> wait_for_child(Thread& t, int options, const std::function<int(int options)>& wait);

}  // namespace imugi
