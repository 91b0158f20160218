// _faulthandler: the native half of lib/faulthandler.py.
#include <pthread.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include "modules/fault_reporter.h"
#include "modules/signal.h"
#include "modules/system.h"
#include "object/frame.h"
#include "object/interpreter.h"

namespace imugi {
namespace {

struct FaultState {
  FaultReporter* reporter = nullptr;
};

const char* fatal_signal_name(int number) {
  switch (number) {
    case SIGBUS: return "Bus error";
    case SIGILL: return "Illegal instruction";
    case SIGFPE: return "Floating point exception";
    case SIGABRT: return "Aborted";
    case SIGSEGV: return "Segmentation fault";
    default: return nullptr;
  }
}

// The limits keep a dump finite even when the memory that it walks is corrupt.
struct StackWriter {
  static constexpr int kMostFrames = 100, kMostThreads = 100;
  static constexpr Size kLongestName = 500;
  int descriptor;

  void text(std::string_view piece) const {
    while (write(descriptor, piece.data(), piece.size()) < 0 && errno == EINTR) continue;
  }
  void number(uint64_t value, int base = 10, Size width = 0) const {
    char digits[24];
    char* end = std::to_chars(digits, std::end(digits), value, base).ptr;
    for (Size used = end - digits; used < width; ++used) text("0");
    text({digits, end});
  }
  void name(Str& given) const {
    for (Size i = 0; i < std::min(given.size, kLongestName); ++i) {
      char32_t character = given[i];
      if (character >= ' ' && character <= '~') {
        auto plain = static_cast<char>(character);
        text({&plain, 1});
      } else {
        text(character <= 0xff ? "\\x" : character <= 0xffff ? "\\u" : "\\U");
        number(character, 16, character <= 0xff ? 2 : character <= 0xffff ? 4 : 8);
      }
    }
    if (given.size > kLongestName) text("...");
  }
  void frames(Thread& thread, int skipped) const {
    text(" (most recent call first):\n");
    struct Walk {
      const StackWriter& out;
      int depth;
    } walk{*this, -skipped};
    auto write = [](Code& code, int line, void* context) {
      auto& [out, depth] = *static_cast<Walk*>(context);
      if (depth == kMostFrames) out.text("  ...\n");
      if (depth >= 0 && depth < kMostFrames) out.place(code, line);
      ++depth;
    };
    describe_frames(thread, write, &walk);
    if (walk.depth <= 0) text("  <no Python frame>\n");
  }
  void place(Code& code, int line) const {
    text("  File \"");
    name(*code.filename);
    text("\", line ");
    line < 0 ? text("???") : number(line);
    text(" in ");
    name(*code.name);
    text("\n");
  }
  // `skipped` frames of the calling thread are left out.
  void stacks(Interpreter& interpreter, bool all_threads, int skipped = 0) const {
    int count = 0;
    for (Thread* thread = interpreter.threads; thread != nullptr; thread = thread->next_thread) {
      bool is_current = thread->id == static_cast<uint64_t>(pthread_self());
      if (!all_threads && !is_current) continue;
      if (count > 0) text("\n");
      if (count++ == kMostThreads) return text("...\n");
      text(!all_threads ? "Stack" : is_current ? "Current thread 0x" : "Thread 0x");
      if (all_threads) number(thread->id, 16, 16);
      frames(*thread, is_current ? skipped : 0);
    }
  }
};

void dump_stacks(Thread& t, int descriptor, bool all_threads) {
  StackWriter{descriptor}.stacks(t.interpreter, all_threads, 1);
}

Result<void> watch_signal(Thread& t, int number, int descriptor, bool all_threads, bool chain) {
  TRY(check_signal_number(t, number));
  FaultReporter* reporter = t.state<FaultState>().reporter;
  if (reporter == nullptr) return t.raise(exc::RuntimeError, "the host program does not share its signals");
  return reporter->watch(t, number, {descriptor, all_threads, chain});
}

Result<bool> forget_signal(Thread& t, int number) {
  TRY(check_signal_number(t, number));
  FaultReporter* reporter = t.state<FaultState>().reporter;
  return reporter != nullptr && reporter->forget(number);
}

constexpr Method kFaultFunctions[] = {
    function<dump_stacks>("dump($module, descriptor, all_threads, /)"),
    function<watch_signal>("watch($module, signum, descriptor, all_threads, chain, /)"),
    function<forget_signal>("forget($module, signum, /)"),
};

}  // namespace

void FaultReporter::lend_to(Thread& t) {
  interpreter_ = &t.interpreter;
  t.state<FaultState>().reporter = this;
}

void FaultReporter::withdraw() {
  for (int number = 1; number < NSIG; ++number) forget(number);
  interpreter_ = nullptr;
}

Result<void> FaultReporter::watch(Thread& t, int number, Request request) {
  if (stack_ == nullptr && t.is_main()) {
    stack_ = std::malloc(kStackSize);
    if (stack_ == nullptr) return t.raise_no_memory();
    stack_t stack{.ss_sp = stack_, .ss_flags = 0, .ss_size = kStackSize};
    TRY(check(t, sigaltstack(&stack, nullptr)));
  }
  if (!watches(number)) {
    struct sigaction action = {};
    action.sa_handler = t.interpreter.config.signal_handler;
    action.sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART;
    TRY(check(t, sigaction(number, &action, &watches_[number].previous)));
  }
  watches_[number].request = request;
  return {};
}

bool FaultReporter::forget(int number) {
  if (!watches(number)) return false;
  sigaction(number, &watches_[number].previous, nullptr);
  watches_[number].request = {};
  return true;
}

bool FaultReporter::report(int number) {
  struct sigaction ours;
  // The signal module installs the same handler, but without SA_NODEFER, and then the signal is its own.
  if (!watches(number) || sigaction(number, nullptr, &ours) != 0 || (ours.sa_flags & SA_NODEFER) == 0) return false;
  int saved_errno = errno;
  Request request = watches_[number].request;
  StackWriter out{request.descriptor};
  const char* fatal = fatal_signal_name(number);
  if (fatal != nullptr) {
    forget(number);  // A second fault, during the dump, ends the process.
    for (const char* piece : {"Fatal Python error: ", fatal, "\n\n"}) out.text(piece);
  }
  out.stacks(*interpreter_, request.all_threads);
  if (request.chain) {
    sigaction(number, &watches_[number].previous, nullptr);
    std::raise(number);
    if (fatal == nullptr) sigaction(number, &ours, nullptr);
  }
  errno = saved_errno;
  return true;
}

extern constinit const ModuleSpec kFaulthandlerModule = {"_faulthandler", kFaultFunctions};

}  // namespace imugi
