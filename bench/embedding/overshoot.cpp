// How far each runaway script gets past its limit: in milliseconds, or in percent of the limit on memory.
#include <imugi/imugi.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../tests/support/runaway_scripts.h"
#include "measuring.h"

namespace {

constexpr std::chrono::duration<double> kTime(0.2);
constexpr double kMemoryKib = 64 << 10;

void run_to_limit(imugi::Interpreter& python, const RunawayScript& script, const imugi::Limits& limits) {
  try {
    python.run(script.source, limits);
  } catch (const imugi::LimitError&) {
    return;
  }
  std::abort();
}

void report_time(const RunawayScript& script) {
  imugi::Interpreter python;
  python.run(script.preparation);
  imugi::Limits limits{.time = std::chrono::duration_cast<std::chrono::nanoseconds>(kTime)};
  report(("time: " + script.name).c_str(),
         1e3 * (seconds_of([&] { run_to_limit(python, script, limits); }) - kTime.count()));
}

// The base is the process with its code paged in, and no interpreter.
void report_memory(const RunawayScript& script) {
  imugi::Interpreter().run("import json");
  double base = status_kib();
  imugi::Interpreter python({.memory_limit = static_cast<size_t>(kMemoryKib) << 10});
  python.run(script.preparation);
  run_to_limit(python, script, {});
  report(("memory: " + script.name).c_str(), 100 * ((status_kib("VmHWM:") - base) / kMemoryKib - 1));
}

}  // namespace

int main() {
  for (const RunawayScript& script : read_runaway_scripts()) {
    if (fork() == 0) {
      script.is_stopped_by("memory") ? report_memory(script) : report_time(script);
      return 0;
    }
    if (int status = 0; wait(&status) < 0 || status != 0) {
      std::fprintf(stderr, "This did not stop at its limit: %s\n", script.name.c_str());
      return 1;
    }
  }
}
