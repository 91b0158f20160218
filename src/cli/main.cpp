// The imugi command. It owns what belongs to the whole process: the locale, signals and the exit status.
#include <langinfo.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <new>

#include "cli/restraints.h"
#include "cli/session.h"
#include "modules/fault_reporter.h"
#include "runtime/runtime.h"
#include "types/exceptions/display.h"

namespace imugi {
namespace {

constexpr int kCouldNotFlush = 120;

std::atomic<Interpreter*> command_interpreter;
constinit FaultReporter fault_reporter;
std::atomic<Limit> reached_limit = Limit::Time;

void forward_signal(int number) {
  if (fault_reporter.report(number)) return;
  if (Interpreter* interpreter = command_interpreter.load()) interpreter->note_signal(number);
}

void make_room_for_new() {
  Interpreter* interpreter = command_interpreter.load();
  if (interpreter == nullptr || !interpreter->heap.spend_reserve()) throw std::bad_alloc();
}

// For the calls that the runtime cannot cut short itself. A signal interrupts most, and the process's end does the
// rest.
void press_overdue_program(std::chrono::nanoseconds lateness) {
  if (lateness > std::chrono::seconds(1)) {
    print_limit_line(reached_limit);
    _exit(kLimitStatus);
  }
  struct sigaction interrupt {};
  interrupt.sa_handler = [](int) {};
  sigaction(SIGRTMAX, &interrupt, nullptr);
  kill(getpid(), SIGRTMAX);
}

// The C locale names no encoding, so it turns UTF-8 mode on (PEP 540) and becomes C.UTF-8, for children too (PEP 538).
void adopt_locale(Invocation& invocation) {
  Config& config = invocation.config;
  auto locale = [] { return std::string_view(std::setlocale(LC_CTYPE, nullptr)); };
  std::setlocale(LC_CTYPE, "");
  config.utf8_mode = invocation.utf8_mode.value_or(locale() == "C");
  const char* coercion = environment_setting(config, "PYTHONCOERCECLOCALE");
  std::string_view wish = coercion != nullptr ? coercion : "";
  const char* overriding = std::getenv("LC_ALL");
  if (locale() == "C" && wish != "0") {
    bool coerces = (overriding == nullptr || *overriding == 0) && std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
    if (coerces) setenv("LC_CTYPE", "C.UTF-8", 1);
    if (wish == "warn")
      std::fputs(coerces ? "The C locale was changed to C.UTF-8.\n" : "The C locale stays, and knows only ASCII.\n",
                 stderr);
  }
  if (!config.stream_encoding.empty()) return;
  if (config.stream_errors.empty() && (config.utf8_mode || locale() == "C" || locale().starts_with("C.")))
    config.stream_errors = "surrogateescape";
  if (std::string_view name = nl_langinfo(CODESET); !config.utf8_mode && name != "UTF-8") config.stream_encoding = name;
}

int run_command(Invocation& invocation, bool& was_interrupted) {
  invocation.config.signal_handler = forward_signal;
  invocation.config.overrun_handler = press_overdue_program;
  Runtime runtime(invocation.config);
  Thread& t = runtime.thread();
  command_interpreter = &t.interpreter;
  std::set_new_handler(make_room_for_new);
  fault_reporter.lend_to(t);
  int status = 1;
  if (!runtime.start().failed()) {
    runtime.limit(invocation.budget);
    Session session(t, invocation);
    status = session.run();
    was_interrupted = session.was_interrupted();
  } else if (!t.interpreter.is_stopped()) {
    std::fputs("Fatal Python error: the interpreter could not start\n", stderr);
    if (Ref<Exception> error = t.take_error()) display_exception(t, *error);
  }
  runtime.finish();
  if (const auto& stop = runtime.stop()) {
    reached_limit = stop->limit;
    std::fputs(stop->traceback.c_str(), stderr);
  }
  if (!runtime.shut_down(Runtime::Then::Exit)) status = kCouldNotFlush;
  if (const auto& stop = runtime.stop()) {
    print_limit_line(stop->limit);
    status = kLimitStatus;
  }
  fault_reporter.withdraw();
  command_interpreter = nullptr;
  return status;
}

}  // namespace
}  // namespace imugi

int main(int count, char** arguments) {
  imugi::Invocation invocation = imugi::read_invocation(count, arguments);
  if (invocation.exit_status) return *invocation.exit_status;
  imugi::adopt_locale(invocation);
  bool was_interrupted = false;
  int status = imugi::run_command(invocation, was_interrupted);
  if (was_interrupted) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  return status;
}
