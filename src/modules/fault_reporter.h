// What faulthandler does inside a signal handler: it writes the Python stacks without allocating or locking.
//
// Signal dispositions belong to the process, so the host owns the one reporter, lends it to an interpreter, and
// offers it each signal that reaches Config::signal_handler.
#pragma once

#include <csignal>

#include "object/thread.h"

namespace imugi {

class FaultReporter {
 public:
  struct Request {
    int descriptor = -1;
    bool all_threads = true;
    bool chain = true;  // The signal then goes to its earlier handler.
  };

  void lend_to(Thread& t);
  // Restores every disposition.
  void withdraw();
  // False for a signal that is not watched.
  bool report(int number);

  Result<void> watch(Thread& t, int number, Request request);
  bool forget(int number);
  bool watches(int number) const { return watches_[number].request.descriptor >= 0; }

 private:
  struct Watch {
    Request request;
    struct sigaction previous = {};
  };
  static constexpr size_t kStackSize = 1 << 17;

  Interpreter* interpreter_ = nullptr;
  Watch watches_[NSIG];
  void* stack_ = nullptr;  // Lets the handler run after a stack overflow. Kept for the life of the process.
};

}  // namespace imugi
