// Signals. The system's handler only sets a bit; the main thread runs the Python handlers at its next poll.
#pragma once

#include <csignal>

#include "bind/parameters.h"

namespace imugi {

Result<void> run_signal_handlers(Thread& t);
// SIGINT raises KeyboardInterrupt; SIGPIPE and SIGXFSZ become errors of the call that caused them.
Result<void> install_default_signal_handlers(Thread& t);
// Acts as if the signal had arrived, provided that it has a Python handler.
Result<void> simulate_signal(Thread& t, int number);

Result<void> check_signal_number(Thread& t, int number);

// The parameter for an iterable of signal numbers.
struct SignalSet {
  sigset_t bits;
  static Result<SignalSet> convert(Thread& t, Object& numbers, Where = {});
};

}  // namespace imugi
