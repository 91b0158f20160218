#include "modules/signal.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <bit>
#include <csignal>

#include "modules/sandbox/sandbox.h"
#include "modules/system.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "types/set/set.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

constexpr int kDefaultAction = 0, kIgnoreAction = 1;  // The values of SIG_DFL and SIG_IGN.

struct SignalState {
  Ref<> handlers[NSIG];  // Null until Python code sets one.
  Ref<> interrupt_handler;
  Ref<Type> timer_error;

  // The process outlives the interpreter that these handlers would notify.
  ~SignalState() {
    for (int number = 1; number < NSIG; ++number) {
      if (handlers[number] && is_callable(*handlers[number])) std::signal(number, SIG_DFL);
    }
  }
};

Result<void> raise_interrupt(Thread& t, int, Object&) { return t.raise(exc::KeyboardInterrupt); }
constexpr Method kInterruptHandler = function<raise_interrupt>("default_int_handler($module, signalnum, frame, /)");

Result<Object*> interrupt_handler(Thread& t) {
  Ref<>& handler = t.state<SignalState>().interrupt_handler;
  if (!handler) handler = TRY(NativeFunction::make(t, kInterruptHandler, nullptr, &t.name("_signal")));
  return handler.get();
}

Result<void> require_signal_thread(Thread& t, const char* function) {
  if (t.is_main() && t.interpreter.config.signal_handler != nullptr) return {};
  return t.raise(exc::ValueError, "{} only works in main thread of the main interpreter", function);
}

// None stands for a handler that the host installed.
Result<Ref<>> current_handler(Thread& t, int number) {
  TRY(check_signal_number(t, number));
  if (Ref<>& handler = t.state<SignalState>().handlers[number]) return retain(handler);
  struct sigaction action;
  if (sigaction(number, nullptr, &action) != 0) return t.none();
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return t.none();
  return Int::make(t, action.sa_handler == SIG_DFL ? kDefaultAction : kIgnoreAction);
}

Result<Ref<>> set_handler(Thread& t, int number, Object& handler) {
  TRY(require_signal_thread(t, "signal"));
  Ref<> previous = TRY(current_handler(t, number));
  int64_t code = is<Int>(handler) ? handler.as<Int>().to_int64().value_or(-1) : -1;
  if (!is_callable(handler) && code != kDefaultAction && code != kIgnoreAction) {
    return t.raise(exc::TypeError, "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object");
  }
  TRY(t.check_signals());
  struct sigaction action {};
  action.sa_handler = is_callable(handler)    ? t.interpreter.config.signal_handler
                      : code == kIgnoreAction ? SIG_IGN
                                              : SIG_DFL;
  action.sa_flags = SA_ONSTACK;
  TRY(check(t, sigaction(number, &action, nullptr)));
  t.state<SignalState>().handlers[number] = retain(handler);
  return previous;
}

Result<void> set_interrupting(Thread& t, int number, int interrupts) {
  TRY(require_own_process(t, "siginterrupt()"));
  TRY(check_signal_number(t, number));
  struct sigaction action;
  TRY(check(t, sigaction(number, nullptr, &action)));
  action.sa_flags = interrupts != 0 ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
  return check(t, sigaction(number, &action, nullptr));
}

Result<int> set_wakeup_descriptor(Thread& t, int descriptor, bool) {
  TRY(require_signal_thread(t, "set_wakeup_fd"));
  if (descriptor != -1) TRY(require_descriptor(t, descriptor));
  if (descriptor != -1 && (TRY(checked(t, fcntl(descriptor, F_GETFL))) & O_NONBLOCK) == 0) {
    return t.raise(exc::ValueError, "the fd {} must be in non-blocking mode", descriptor);
  }
  return t.interpreter.wakeup_descriptor.exchange(descriptor);
}

Result<Ref<>> describe_signal(Thread& t, int number) {
  TRY(check_signal_number(t, number));
  const char* text = strsignal(number);
  return system_text(t, std::strstr(text, "Unknown signal") != nullptr ? nullptr : text);
}

Result<void> signal_thread(Thread& t, uint64_t thread, int number) {
  TRY(audit(t, "signal.pthread_kill", thread, number));
  TRY(require_own_process(t, "pthread_kill()"));
  if (int error = pthread_kill(thread, number)) return t.raise_os_error(error);
  return t.check_signals();
}

Result<void> signal_self(Thread& t, int number) {
  TRY(check(t, std::raise(number) == 0 ? 0 : -1));
  return t.check_signals();
}

Result<void> wait_for_any_signal(Thread& t) {
  {
    Unlocked unlocked(t);
    pause();
  }
  return t.check_signals();
}

// --- Sets of signals ---

Result<Ref<Set>> signal_numbers(Thread& t, const sigset_t& bits) {
  Ref<Set> numbers = TRY(Set::make(t, *t.types.set));
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&bits, number) == 1) TRY(numbers->add(t, Int::cached(t, number)));
  }
  return numbers;
}

template <int (*Fill)(sigset_t*)>
Result<Ref<Set>> signals_from(Thread& t) {
  sigset_t bits;
  TRY(check(t, Fill(&bits)));
  return signal_numbers(t, bits);
}

Result<Ref<Set>> change_signal_mask(Thread& t, int how, SignalSet mask) {
  sigset_t previous;
  if (int error = pthread_sigmask(how, &mask.bits, &previous)) return t.raise_os_error(error);
  TRY(t.check_signals());
  return signal_numbers(t, previous);
}

Result<int> wait_for_signal(Thread& t, SignalSet wanted) {
  return system_call(t, [&] { return sigwaitinfo(&wanted.bits, nullptr); });
}

constexpr const char* kDetailFields[] = {"si_signo", "si_code", "si_errno", "si_pid", "si_uid", "si_status", "si_band"};
constinit const TypeSpec kDetailsSpec = struct_sequence<kDetailFields>("signal.struct_siginfo");

// None if the time runs out.
Result<Ref<>> wait_for_details(Thread& t, const sigset_t& wanted, std::optional<Nanoseconds> deadline) {
  siginfo_t details{};
  int number = TRY(blocking(t, [&] {
    timespec left = to_timespec(std::max<Nanoseconds>(deadline.value_or(0) - read_clock(), 0));
    return sigtimedwait(&wanted, &details, deadline ? &left : nullptr);
  }));
  if (number < 0 && errno == EAGAIN) return t.none();
  TRY(check(t, number));
  return make_struct_sequence<kDetailFields>(t, kDetailsSpec, details.si_signo, details.si_code, details.si_errno,
                                             details.si_pid, details.si_uid, details.si_status, details.si_band);
}

Result<Ref<>> wait_without_limit(Thread& t, SignalSet wanted) { return wait_for_details(t, wanted.bits, std::nullopt); }

Result<Ref<>> wait_with_limit(Thread& t, SignalSet wanted, Object& seconds) {
  Nanoseconds limit = TRY(to_nanoseconds(t, seconds));
  if (limit < 0) return t.raise(exc::ValueError, "timeout must be non-negative");
  return wait_for_details(t, wanted.bits, deadline_after(limit));
}

Result<void> signal_process(Thread& t, int descriptor, int number, Object& details, int flags) {
  if (!t.is_none(details)) return t.raise(exc::TypeError, "siginfo must be None");
  TRY(check(t, syscall(SYS_pidfd_send_signal, descriptor, number, nullptr, flags)));
  return t.check_signals();
}

// --- Timers ---

unsigned set_alarm(Thread&, int seconds) { return alarm(seconds); }

Result<Ref<Tuple>> timer_result(Thread& t, int result, const itimerval& timer) {
  int error = errno;
  if (result != 0) return t.raise(TRY(call(t, *t.state<SignalState>().timer_error, error, std::strerror(error))));
  return tuple_of(t, to_seconds(timer.it_value), to_seconds(timer.it_interval));
}

Result<timeval> to_timer_value(Thread& t, Object& seconds) {
  Nanoseconds duration = TRY(to_nanoseconds(t, seconds));
  int64_t microseconds = duration / 1000 + (duration % 1000 > 0);
  return timeval{microseconds / 1'000'000, microseconds % 1'000'000};
}

Result<Ref<Tuple>> set_timer(Thread& t, int which, Object& seconds, Object& interval) {
  itimerval timer{.it_interval = TRY(to_timer_value(t, interval)), .it_value = TRY(to_timer_value(t, seconds))};
  itimerval previous;
  return timer_result(t, setitimer(static_cast<__itimer_which>(which), &timer, &previous), previous);
}

Result<Ref<Tuple>> get_timer(Thread& t, int which) {
  itimerval timer;
  return timer_result(t, getitimer(static_cast<__itimer_which>(which), &timer), timer);
}

constexpr Method kSignalFunctions[] = {
    function<set_handler>("signal($module, signalnum, handler, /)",
                          "Choose what a signal does, and return what it did."),
    function<current_handler>("getsignal($module, signalnum, /)", "Return what a signal does."),
    function<set_interrupting>("siginterrupt($module, signalnum, flag, /)"),
    function<set_wakeup_descriptor>("set_wakeup_fd($module, fd, /, *, warn_on_full_buffer=True)"),
    function<describe_signal>("strsignal($module, signalnum, /)"),
    function<signal_thread>("pthread_kill($module, thread_id, signalnum, /)"),
    function<signal_self>("raise_signal($module, signalnum, /)"),
    function<wait_for_any_signal>("pause($module, /)"),
    function<signals_from<sigpending>>("sigpending($module, /)"),
    function<signals_from<sigfillset>>("valid_signals($module, /)"),
    function<change_signal_mask>("pthread_sigmask($module, how, mask, /)"),
    function<wait_for_signal>("sigwait($module, sigset, /)"),
    function<wait_without_limit>("sigwaitinfo($module, sigset, /)"),
    function<wait_with_limit>("sigtimedwait($module, sigset, timeout, /)"),
    function<signal_process>("pidfd_send_signal($module, pidfd, signalnum, siginfo=None, flags=0, /)"),
    function<set_alarm>("alarm($module, seconds, /)"),
    function<set_timer>("setitimer($module, which, seconds, interval=0, /)"),
    function<get_timer>("getitimer($module, which, /)"),
};

constexpr Module::IntConstant kSignalConstants[] = {
    {"SIG_DFL", kDefaultAction}, {"SIG_IGN", kIgnoreAction},     IMUGI_CONSTANT(NSIG),        IMUGI_CONSTANT(SIG_BLOCK),
    IMUGI_CONSTANT(SIG_UNBLOCK), IMUGI_CONSTANT(SIG_SETMASK),    IMUGI_CONSTANT(SIGHUP),      IMUGI_CONSTANT(SIGINT),
    IMUGI_CONSTANT(SIGQUIT),     IMUGI_CONSTANT(SIGILL),         IMUGI_CONSTANT(SIGTRAP),     IMUGI_CONSTANT(SIGIOT),
    IMUGI_CONSTANT(SIGABRT),     IMUGI_CONSTANT(SIGFPE),         IMUGI_CONSTANT(SIGKILL),     IMUGI_CONSTANT(SIGBUS),
    IMUGI_CONSTANT(SIGSEGV),     IMUGI_CONSTANT(SIGSYS),         IMUGI_CONSTANT(SIGPIPE),     IMUGI_CONSTANT(SIGALRM),
    IMUGI_CONSTANT(SIGTERM),     IMUGI_CONSTANT(SIGUSR1),        IMUGI_CONSTANT(SIGUSR2),     IMUGI_CONSTANT(SIGCLD),
    IMUGI_CONSTANT(SIGCHLD),     IMUGI_CONSTANT(SIGPWR),         IMUGI_CONSTANT(SIGIO),       IMUGI_CONSTANT(SIGURG),
    IMUGI_CONSTANT(SIGWINCH),    IMUGI_CONSTANT(SIGPOLL),        IMUGI_CONSTANT(SIGSTOP),     IMUGI_CONSTANT(SIGTSTP),
    IMUGI_CONSTANT(SIGCONT),     IMUGI_CONSTANT(SIGTTIN),        IMUGI_CONSTANT(SIGTTOU),     IMUGI_CONSTANT(SIGVTALRM),
    IMUGI_CONSTANT(SIGPROF),     IMUGI_CONSTANT(SIGXCPU),        IMUGI_CONSTANT(SIGXFSZ),     IMUGI_CONSTANT(SIGSTKFLT),
    IMUGI_CONSTANT(ITIMER_REAL), IMUGI_CONSTANT(ITIMER_VIRTUAL), IMUGI_CONSTANT(ITIMER_PROF),
};

Result<void> set_up_signal(Thread& t, Module& module) {
  TRY(module.add_constants(t, kSignalConstants));
  TRY(module.add_types(t, {&kDetailsSpec}));
  TRY(module.add(t, "SIGRTMIN", SIGRTMIN));
  TRY(module.add(t, "SIGRTMAX", SIGRTMAX));
  Ref<Type>& timer_error = t.state<SignalState>().timer_error;
  if (!timer_error) timer_error = TRY(make_class(t, "signal.itimer_error", t.type(exc::OSError)));
  TRY(module.add(t, "ItimerError", timer_error));
  return module.add(t, "default_int_handler", interrupt_handler(t));
}

}  // namespace

extern constinit const ModuleSpec kSignalModule = {"_signal", kSignalFunctions, set_up_signal};

Result<void> check_signal_number(Thread& t, int number) {
  if (number < 1 || number >= NSIG) return t.raise(exc::ValueError, "signal number out of range");
  return {};
}

Result<SignalSet> SignalSet::convert(Thread& t, Object& numbers, Where) {
  SignalSet set;
  sigemptyset(&set.bits);
  Ref<> iterator = TRY(get_iterator(t, numbers));
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    Size number = TRY(to_clamped_size(t, *item));
    if (number < 1 || number >= NSIG) {
      return t.raise(exc::ValueError, "signal number {} out of range [1; {}]", number, NSIG - 1);
    }
    sigaddset(&set.bits, number);
  }
  return set;
}

Result<void> run_signal_handlers(Thread& t) {
  // One at a time, so that the rest stay pending if a handler raises.
  while (uint64_t pending = t.interpreter.pending_signals.load()) {
    int number = std::countr_zero(pending) + 1;
    t.interpreter.pending_signals.fetch_and(~(uint64_t{1} << (number - 1)));
    Ref<> handler = retain(t.state<SignalState>().handlers[number]);
    if (!handler || !is_callable(*handler)) continue;
    Frame* frame = innermost_frame(t);
    TRY(call(t, *handler, number, frame != nullptr ? TRY(frame_object(t, *frame)) : nullptr));
  }
  return {};
}

Result<void> install_default_signal_handlers(Thread& t) {
  if (t.interpreter.config.signal_handler == nullptr) return {};
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A process that was started with SIGINT ignored keeps ignoring it.
  if (TRY(current_handler(t, SIGINT)).get() == &Int::cached(t, kDefaultAction)) {
    TRY(set_handler(t, SIGINT, *TRY(interrupt_handler(t))));
  }
  return {};
}

Result<void> simulate_signal(Thread& t, int number) {
  if (is_callable(*TRY(current_handler(t, number)))) t.interpreter.note_signal(number);
  return {};
}

}  // namespace imugi
