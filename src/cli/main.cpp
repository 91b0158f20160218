// The imugi command. It owns what belongs to the whole process: the locale, signals and the exit status.
#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "cli/session.h"
#include "modules/fault_reporter.h"
#include "runtime/runtime.h"
#include "types/exceptions/display.h"

namespace imugi {
namespace {

constexpr int kCouldNotFlush = 120;

std::atomic<Interpreter*> signalled_interpreter;
constinit FaultReporter fault_reporter;

void forward_signal(int number) {
  if (fault_reporter.report(number)) return;
  if (Interpreter* interpreter = signalled_interpreter.load()) interpreter->note_signal(number);
}

// The C locale names no encoding, so it means UTF-8, and bytes that are not UTF-8 pass through the streams.
void adopt_locale(Config& config) {
  std::setlocale(LC_CTYPE, "");
  std::string name = std::setlocale(LC_CTYPE, nullptr);
  if (name == "C") std::setlocale(LC_CTYPE, "C.UTF-8");
  bool passes_bytes = name == "C" || name.starts_with("C.") || config.utf8_mode;
  if (passes_bytes && config.stream_encoding.empty() && config.stream_errors.empty())
    config.stream_errors = "surrogateescape";
}

int run_command(Invocation& invocation, bool& was_interrupted) {
  invocation.config.signal_handler = forward_signal;
  Runtime runtime(invocation.config);
  Thread& t = runtime.thread();
  signalled_interpreter = &t.interpreter;
  fault_reporter.lend_to(t);
  int status = 1;
  if (runtime.start().failed()) {
    std::fputs("Fatal Python error: the interpreter could not start\n", stderr);
    if (Ref<Exception> error = t.take_error()) display_exception(t, *error);
  } else {
    Session session(t, invocation);
    status = session.run();
    was_interrupted = session.was_interrupted();
  }
  if (!runtime.shut_down()) status = kCouldNotFlush;
  fault_reporter.withdraw();
  signalled_interpreter = nullptr;
  return status;
}

}  // namespace
}  // namespace imugi

int main(int count, char** arguments) {
  imugi::Invocation invocation = imugi::read_invocation(count, arguments);
  if (invocation.exit_status) return *invocation.exit_status;
  imugi::adopt_locale(invocation.config);
  bool was_interrupted = false;
  int status = imugi::run_command(invocation, was_interrupted);
  if (was_interrupted) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  return status;
}
