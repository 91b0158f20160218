// The imugi command. It owns what belongs to the whole process: the locale, signals and the exit status.
#include <langinfo.h>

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
  if (!runtime.shut_down(Runtime::Then::Exit)) status = kCouldNotFlush;
  fault_reporter.withdraw();
  signalled_interpreter = nullptr;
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
