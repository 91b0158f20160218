// The descriptors of a confined interpreter. Every other one in the process is the host's.
#include <fcntl.h>
#include <unistd.h>

#include "modules/sandbox/state.h"

namespace imugi {
namespace {

bool is_full(const Sandbox& sandbox) {
  constexpr size_t kMostDescriptors = 256;
  return sandbox.descriptors.size() + sandbox.hidden_count >= kMostDescriptors;
}

// Linux frees a descriptor even when interrupted, so closing is never retried.
int close_once(int descriptor) { return close(descriptor) != 0 && errno != EINTR && errno != ECONNRESET ? -1 : 0; }

void release_retired(Sandbox& sandbox) {
  for (int descriptor : sandbox.retired) close(descriptor);
  sandbox.retired.clear();
}

int close_confined(Thread& t, Sandbox& sandbox, int descriptor) {
  sandbox.descriptors.erase(descriptor);
  if (!t.interpreter.has_other_threads()) {
    release_retired(sandbox);
    return close_once(descriptor);
  }
  sandbox.retired.push_back(descriptor);
  int nothing = open("/", O_PATH | O_CLOEXEC);
  if (nothing < 0) return -1;
  dup3(nothing, descriptor, O_CLOEXEC);
  return close_once(nothing);
}

}  // namespace

Sandbox::Sandbox(const Config& config) : grants(config.grants.value()), has_standard_descriptors_(config.owns_process) {
  grants.readable.push_back(config.library_directory);
  grants.readable.insert(grants.readable.end(), grants.writable.begin(), grants.writable.end());
  if (has_standard_descriptors_) descriptors = {{STDIN_FILENO, ""}, {STDOUT_FILENO, ""}, {STDERR_FILENO, ""}};
}

Sandbox::~Sandbox() {
  release_retired(*this);
  for (const auto& [descriptor, path] : descriptors) {
    if (!has_standard_descriptors_ || descriptor > STDERR_FILENO) close(descriptor);
  }
}

std::shared_ptr<Sandbox> make_sandbox(const Config& config) { return std::make_shared<Sandbox>(config); }

bool is_confined(Thread& t) { return t.interpreter.sandbox != nullptr; }

bool owns_descriptor(Thread& t, int descriptor) {
  return !is_confined(t) || t.interpreter.sandbox->descriptors.contains(descriptor);
}

Result<void> require_descriptor(Thread& t, int descriptor) {
  if (owns_descriptor(t, descriptor)) return {};
  if (std::ranges::count(t.interpreter.sandbox->retired, descriptor) != 0 || fcntl(descriptor, F_GETFD) < 0)
    return t.raise_os_error(EBADF);
  return raise_not_granted(t, "The descriptor is the host's");
}

Result<int> keep_descriptor(Thread& t, int descriptor, std::string path) {
  Sandbox* sandbox = t.interpreter.sandbox.get();
  if (sandbox == nullptr) return descriptor;
  if (is_full(*sandbox)) {
    close(descriptor);
    return t.raise_os_error(EMFILE);
  }
  if (!sandbox->retired.empty() && dup3(descriptor, sandbox->retired.back(), O_CLOEXEC) >= 0) {
    close(std::exchange(descriptor, sandbox->retired.back()));
    sandbox->retired.pop_back();
  }
  sandbox->descriptors[descriptor] = std::move(path);
  return descriptor;
}

Result<int> duplicate_descriptor(Thread& t, int descriptor) {
  TRY(require_descriptor(t, descriptor));
  int copy = TRY(checked(t, fcntl(descriptor, F_DUPFD_CLOEXEC, 0)));
  return keep_descriptor(t, copy, is_confined(t) ? t.interpreter.sandbox->descriptors[descriptor] : "");
}

Result<void> close_descriptor(Thread& t, int descriptor) {
  if (!is_confined(t)) return system_action(t, [&] { return close_once(descriptor); });
  TRY(require_descriptor(t, descriptor));
  return check(t, close_confined(t, *t.interpreter.sandbox, descriptor));
}

void discard_descriptor(Thread& t, int descriptor) {
  if (!is_confined(t)) {
    close(descriptor);
  } else if (owns_descriptor(t, descriptor)) {
    close_confined(t, *t.interpreter.sandbox, descriptor);
  }
}

Result<void> HiddenDescriptor::claim(Thread& t) {
  if (!is_confined(t)) return {};
  if (is_full(*t.interpreter.sandbox)) return t.raise_os_error(EMFILE);
  sandbox_ = t.interpreter.sandbox.get();
  ++sandbox_->hidden_count;
  return {};
}

void HiddenDescriptor::release() {
  if (sandbox_ != nullptr) --std::exchange(sandbox_, nullptr)->hidden_count;
}

bool Parameter<OwnDescriptor>::load(Thread& t, Object* argument, Where) {
  Result<int> converted = to_int32(t, *argument);
  if (converted.failed()) return false;
  thread = &t;
  number = converted.take();
  return !require_descriptor(t, number).failed();
}

}  // namespace imugi
