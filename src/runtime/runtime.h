// Starting and stopping a whole interpreter: sys, builtins, importlib, the standard streams and site.
#pragma once

#include <memory>

#include "runtime/recovery.h"

namespace imugi {

class Runtime {
 public:
  // What the process does after a shutdown. If it exits, objects whose end nothing could notice are left as they are.
  enum class Then : uint8_t { Continue, Exit };

  // Makes the objects of an interpreter whose main thread is the caller. No Python code runs yet.
  explicit Runtime(Config config);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  // Shuts down if that has not been done, and frees all memory.
  ~Runtime();

  Thread& thread() const { return *interpreter_->main_thread; }
  // Makes it ready to run programs, with an empty __main__ in sys.modules.
  Result<void> start();
  // The same at a fraction of the cost: without site or standard streams, and with importlib loaded on first use.
  Result<void> start_bare();
  // Limits all that runs from now to the end.
  void limit(const Budget& budget);

  // Waits for threads and runs atexit functions.
  void finish();
  // Finishes, flushes the streams and finalises the modules. False if standard output could not be flushed.
  bool shut_down(Then then = Then::Continue);
  // Set by those two if a limit has tripped and nobody has recovered from it.
  const std::optional<StopReport>& stop() const { return stop_; }

 private:
  std::unique_ptr<Interpreter> interpreter_;
  Budget budget_;
  std::optional<StopReport> stop_;
  bool is_finished_ = false;
  bool is_shut_down_ = false;
  bool is_abandoned_ = false;
};

}  // namespace imugi
