// The imugi command. It owns what belongs to the whole process: the locale, signals and the exit status.
#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "cli/session.h"
#include "runtime/runtime.h"
#include "types/exceptions/display.h"

namespace imugi {
namespace {

constexpr int kCouldNotFlush = 120;

std::atomic<Interpreter*> signalled_interpreter;

void forward_signal(int number) {
  if (Interpreter* interpreter = signalled_interpreter.load()) interpreter->note_signal(number);
}

int run_command(Invocation& invocation, bool& was_interrupted) {
  invocation.config.signal_handler = forward_signal;
  Runtime runtime(invocation.config);
  Thread& t = runtime.thread();
  signalled_interpreter = &t.interpreter;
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
  signalled_interpreter = nullptr;
  return status;
}

}  // namespace
}  // namespace imugi

int main(int count, char** arguments) {
  imugi::Invocation invocation = imugi::read_invocation(count, arguments);
  if (invocation.exit_status) return *invocation.exit_status;
  std::setlocale(LC_CTYPE, "");
  bool was_interrupted = false;
  int status = imugi::run_command(invocation, was_interrupted);
  if (was_interrupted) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  return status;
}
