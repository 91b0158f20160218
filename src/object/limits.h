// Limits on steps and time, and what follows when any limit trips.
//
// A trip stops the whole interpreter: each thread fails at its next poll and unwinds with no handler run. Only the
// interpreter's owner can lift the stop.
#pragma once

#include <chrono>
#include <optional>

#include "object/thread.h"

namespace imugi {

struct Budget {
  std::optional<int64_t> steps;
  std::optional<std::chrono::nanoseconds> time;
};

// Counts from now, and replaces the budget before it. Machine code counts steps only if the interpreter is stoppable.
void set_budget(Thread& t, const Budget& budget);
// For work that cannot be split: trips the limit on time at once if less than this is left.
Result<void> require_time(Thread& t, std::chrono::nanoseconds needed);
// Waits for the other threads of a stopped interpreter to end, then lets the calling one go on without a budget.
void lift_stop(Thread& t);

// "memory", "steps", "time" or "interrupt".
const char* limit_name(Limit limit);

}  // namespace imugi
