#include "modules/waiting.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include "modules/sandbox/sandbox.h"
#include "object/interpreter.h"

namespace imugi {
namespace {

// The host may not be ignoring SIGPIPE, and a script must not be able to end it with one.
ssize_t write_without_signal(int descriptor, std::string_view bytes) {
  sigset_t broken_pipe, previous;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &previous);
  ssize_t count = write(descriptor, bytes.data(), bytes.size());
  int error = errno;
  if (count < 0 && error == EPIPE) sigtimedwait(&broken_pipe, nullptr, Timeout(0).pointer());
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  errno = error;
  return count;
}

// Gives 1 if it took the semaphore, 0 if the time ran out, and otherwise -1.
int wait_at_most(sem_t& semaphore, Nanoseconds longest) {
  timespec end = to_timespec(deadline_after(longest));
  int result = longest == kNever ? sem_wait(&semaphore) : sem_clockwait(&semaphore, CLOCK_MONOTONIC, &end);
  return result == 0 ? 1 : errno == ETIMEDOUT ? 0 : -1;
}

}  // namespace

bool must_stop_waiting(const Thread& t) {
  return t.interpreter.is_stopped() || (t.is_main() && t.interpreter.pending_signals.load() != 0);
}

Result<bool> wait_for_semaphore(Thread& t, sem_t& semaphore, Nanoseconds deadline) {
  auto wait = [&](Nanoseconds longest) { return wait_at_most(semaphore, longest); };
  return TRY(checked(t, TRY(wait_until(t, deadline, wait)))) > 0;
}

Result<void> wait_despite_signals(Thread& t, sem_t& semaphore) {
  if (sem_trywait(&semaphore) == 0) return {};
  while (!t.interpreter.is_stopped()) {
    Unlocked unlocked(t);
    if (wait_at_most(semaphore, t.is_stoppable ? kWaitSlice : kNever) > 0) return {};
  }
  return t.check_signals();
}

Result<bool> wait_for_descriptor(Thread& t, int descriptor, short events, Nanoseconds deadline) {
  pollfd watched{descriptor, events, 0};
  auto wait = [&](Nanoseconds longest) { return ppoll(&watched, 1, Timeout(longest).pointer(), nullptr); };
  return TRY(checked(t, TRY(wait_until(t, deadline, wait)))) > 0;
}

bool is_blocking(int descriptor) {
  int saved_errno = errno;
  bool blocks = (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0;
  errno = saved_errno;
  return blocks;
}

Result<void> await_readiness(Thread& t, int descriptor, short events) {
  for (pollfd watched{descriptor, events, 0};;) {
    TRY(require_descriptor(t, descriptor));
    if (poll(&watched, 1, 0) > 0 || !is_blocking(descriptor)) return {};
    TRY(wait_for_descriptor(t, descriptor, events, kNever));
  }
}

Result<Size> read_descriptor(Thread& t, int descriptor, void* target, Size size) {
  auto transfer = [&] { return read(descriptor, target, size); };
  return size == 0 ? blocking(t, transfer) : when_ready(t, descriptor, POLLIN, transfer);
}

Result<Size> write_descriptor(Thread& t, int descriptor, std::string_view bytes) {
  struct stat status;
  if (!t.is_stoppable || fstat(descriptor, &status) != 0 || S_ISREG(status.st_mode))
    return blocking(t, [&] { return write(descriptor, bytes.data(), bytes.size()); });
  Size done = 0;
  auto transfer = [&] {
    std::string_view rest = bytes.substr(done);
    if (S_ISSOCK(status.st_mode)) return send(descriptor, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    return write_without_signal(descriptor, rest.substr(0, PIPE_BUF));  // A pipe that is ready has this much room.
  };
  do {
    Size count = TRY(when_ready(t, descriptor, POLLOUT, transfer));
    if (count < 0) return done > 0 ? done : count;
    done += count;
  } while (done < std::ssize(bytes) && !must_stop_waiting(t));
  return done;
}

Result<int> wait_for_child(Thread& t, int options, const std::function<int(int options)>& wait) {
  if (!t.is_stoppable || (options & WNOHANG) != 0) return system_call(t, [&] { return wait(options); });
  auto look = [&](Nanoseconds) {
    int found = wait(options | WNOHANG);
    if (found == 0) nanosleep(Timeout(kMillisecond).pointer(), nullptr);
    return found;
  };
  return checked(t, TRY(wait_until(t, kNever, look)));
}

}  // namespace imugi
