#include "object/limits.h"

#include <thread>

#include "object/exception.h"
#include "object/interpreter.h"
#include "object/watchdog.h"

namespace imugi {

using namespace std::chrono_literals;
using Clock = Watchdog::Clock;

void set_budget(Thread& t, const Budget& budget) {
  Interpreter& interpreter = t.interpreter;
  int64_t last_step = t.steps + std::min(budget.steps.value_or(INT64_MAX), INT64_MAX - t.steps);
  if (std::exchange(interpreter.last_step, last_step) != last_step) t.schedule_poll();
  if (budget.time && interpreter.watchdog == nullptr) interpreter.watchdog = new Watchdog(interpreter);
  if (interpreter.watchdog == nullptr) return;
  constexpr std::chrono::nanoseconds kLongest = std::chrono::years(100);
  interpreter.watchdog->set_deadline(budget.time ? Clock::now() + std::min(*budget.time, kLongest) : Watchdog::kNever);
}

Result<void> require_time(Thread& t, std::chrono::nanoseconds needed) {
  Watchdog* watchdog = t.interpreter.watchdog;
  if (watchdog != nullptr && watchdog->deadline() - Clock::now() < needed) return t.trip(Limit::Time);
  return {};
}

void lift_stop(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  set_budget(t, {});
  for (auto patience = Clock::now() + 1s;
       interpreter.is_stopped() && interpreter.has_other_threads() && Clock::now() < patience;) {
    Unlocked unlocked(t);
    std::this_thread::sleep_for(100us);
  }
  // Any that remain are in calls that cannot be cut short. They end when those return.
  for (Thread* other = interpreter.threads; other != nullptr; other = other->next_thread) {
    if (other->tripped == Limit::None) other->tripped = interpreter.stop;
  }
  interpreter.stop = t.tripped = Limit::None;
  t.schedule_poll();
}

const char* limit_name(Limit limit) {
  constexpr const char* kNames[] = {"none", "memory", "steps", "time", "interrupt"};
  return kNames[static_cast<int>(limit)];
}

}  // namespace imugi
