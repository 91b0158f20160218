// _posixsubprocess: the fork and exec behind subprocess.Popen.
//
// Everything is converted beforehand, because between the two only async-signal-safe calls are allowed: another thread
// may have held a lock of the C library. The child reports a failure through a pipe, as "Type:hex errno:message".
#include <grp.h>

#include <charconv>
#include <csignal>

#include "modules/posix/posix.h"

namespace imugi {
namespace posix {
namespace {

struct ChildPlan {
  StringArray arguments, executables, variables;
  Vector<int> kept;  // Ascending.
  std::optional<Path> directory;
  int child_ends[3], parent_ends[3];  // For standard input, output and error; -1 where there is no pipe.
  int report_reader, report_writer;
  bool closes_others, restores_signals, starts_session;
  int process_group, mask;
  std::optional<Id> group, user;
  std::optional<Vector<gid_t>> groups;
  Object* hook;  // preexec_fn, or null.
};

// The positions of fork_exec()'s arguments.
enum Argument {
  kArguments,
  kExecutables,
  kCloseOthers,
  kKept,
  kDirectory,
  kEnvironment,
  kInputChild,
  kInputParent,
  kOutputParent,
  kOutputChild,
  kErrorParent,
  kErrorChild,
  kReportReader,
  kReportWriter,
  kRestoreSignals,
  kStartSession,
  kProcessGroup,
  kGroup,
  kGroups,
  kUser,
  kMask,
  kHook,
  kAllowVfork,
  kArgumentCount,
};

Result<void> plan_descriptors(Thread& t, ChildPlan& plan, const Args& args) {
  constexpr Argument kChildEnds[] = {kInputChild, kOutputChild, kErrorChild};
  constexpr Argument kParentEnds[] = {kInputParent, kOutputParent, kErrorParent};
  for (int stream = 0; stream < 3; ++stream) {
    plan.child_ends[stream] = TRY(to_int32(t, args[kChildEnds[stream]]));
    plan.parent_ends[stream] = TRY(to_int32(t, args[kParentEnds[stream]]));
  }
  plan.report_reader = TRY(to_int32(t, args[kReportReader]));
  plan.report_writer = TRY(to_int32(t, args[kReportWriter]));
  plan.closes_others = TRY(is_true(t, args[kCloseOthers]));
  if (plan.closes_others && plan.report_writer < 3) return t.raise(exc::ValueError, "errpipe_write must be >= 3");
  if (!is<Tuple>(args[kKept]))
    return t.raise(exc::TypeError, "fork_exec() argument 4 must be tuple, not {}", *args[kKept].type);
  for (Object* item : args[kKept].as<Tuple>()) {
    int64_t descriptor = is<Int>(*item) ? item->as<Int>().to_int64().value_or(-1) : -1;
    if (descriptor <= (plan.kept.empty() ? -1 : plan.kept.back()) || descriptor > INT32_MAX) {
      return t.raise(exc::ValueError, "bad value(s) in fds_to_keep");
    }
    TRY(plan.kept.push(t, descriptor));
  }
  return {};
}

Result<void> plan_child(Thread& t, ChildPlan& plan, const Args& args) {
  auto has = [&](Argument index) { return !t.is_none(args[index]); };
  TRY(plan_descriptors(t, plan, args));
  TRY(plan.executables.add_paths(t, args[kExecutables]));
  TRY(plan.arguments.add_paths(t, has(kArguments) ? args[kArguments] : *t.singletons.empty_tuple));
  if (has(kEnvironment)) TRY(plan.variables.add_paths(t, args[kEnvironment]));
  if (has(kDirectory)) plan.directory = TRY(Path::from(t, args[kDirectory]));
  plan.restores_signals = TRY(is_true(t, args[kRestoreSignals]));
  plan.starts_session = TRY(is_true(t, args[kStartSession]));
  plan.process_group = TRY(to_int32(t, args[kProcessGroup]));
  plan.mask = TRY(to_int32(t, args[kMask]));
  if (has(kGroup)) plan.group = TRY(Id::convert(t, args[kGroup]));
  if (has(kUser)) plan.user = TRY(Id::convert(t, args[kUser]));
  if (has(kGroups)) {
    Ref<Tuple> groups = TRY(Tuple::from_iterable(t, args[kGroups]));
    plan.groups.emplace();
    for (Object* group : *groups) TRY(plan.groups->push(t, TRY(Id::convert(t, *group)).value));
  }
  plan.hook = has(kHook) ? &args[kHook] : nullptr;
  return {};
}

// --- In the child. Each of these is false, with errno set, on failure. ---

bool connect_streams(ChildPlan& plan) {
  for (int descriptor : plan.kept) {
    if (descriptor != plan.report_writer && fcntl(descriptor, F_SETFD, 0) < 0) return false;
  }
  for (int end : plan.parent_ends) {
    if (end >= 0) close(end);
  }
  close(plan.report_reader);
  // An end that is itself an earlier standard stream would be overwritten before its turn.
  for (int stream = 1; stream < 3; ++stream) {
    int& end = plan.child_ends[stream];
    if (end >= 0 && end < stream && (end = fcntl(end, F_DUPFD_CLOEXEC, 3)) < 0) return false;
  }
  for (int stream = 0; stream < 3; ++stream) {
    int end = plan.child_ends[stream];
    if (end >= 0 && (end == stream ? fcntl(end, F_SETFD, 0) : dup2(end, stream)) < 0) return false;
  }
  return true;
}

bool assume_identity(const ChildPlan& plan) {
  if (plan.mask >= 0) umask(plan.mask);
  if (plan.restores_signals) std::signal(SIGPIPE, SIG_DFL), std::signal(SIGXFSZ, SIG_DFL);
  return (!plan.starts_session || setsid() >= 0) && (plan.process_group < 0 || setpgid(0, plan.process_group) == 0) &&
         (!plan.groups || setgroups(plan.groups->size(), plan.groups->data()) == 0) &&
         (!plan.group || setregid(plan.group->value, plan.group->value) == 0) &&
         (!plan.user || setreuid(plan.user->value, plan.user->value) == 0);
}

void close_unkept(const ChildPlan& plan) {
  int first = 3;
  for (int descriptor : plan.kept) {
    close_descriptors(first, descriptor);
    first = std::max(first, descriptor + 1);
  }
  close_descriptors(first, INT32_MAX);
}

[[noreturn]] void report_and_exit(const ChildPlan& plan, std::string_view type, int error, std::string_view message) {
  char text[128];
  char* end = std::to_chars(std::copy(type.begin(), type.end(), text), text + 64, error, 16).ptr;
  *end++ = ':';
  end = std::copy(message.begin(), message.end(), end);
  [[maybe_unused]] ssize_t written = write(plan.report_writer, text, end - text);
  _exit(255);
}

[[noreturn]] void run_child(Thread& t, ChildPlan& plan) {
  if (plan.hook != nullptr) after_fork(t, true);
  if (!connect_streams(plan)) report_and_exit(plan, "OSError:", errno, "noexec");
  if (plan.directory && chdir(plan.directory->text()) != 0)
    report_and_exit(plan, "OSError:", errno, IMUGI_LIBRARY_KNOWS_CHDIR_REPORT ? "noexec:chdir" : "noexec");
  if (!assume_identity(plan)) report_and_exit(plan, "OSError:", errno, "noexec");
  if (plan.hook != nullptr && !call(t, *plan.hook).or_null()) {
    report_and_exit(plan, "SubprocessError:", 0, "Exception occurred in preexec_fn.");
  }
  if (plan.closes_others) close_unkept(plan);

  // Of several places on the PATH, the first error other than "not there" is the one to report.
  int error = ENOENT;
  for (char* const* executable = plan.executables.pointers(); *executable != nullptr; ++executable) {
    execve(*executable, plan.arguments.pointers(), plan.variables.pointers() ? plan.variables.pointers() : environ);
    if (error == ENOENT || error == ENOTDIR) error = errno;
  }
  report_and_exit(plan, "OSError:", error, "");
}

Result<pid_t> fork_and_execute(Thread& t, const Args& args) {
  TRY(refuse_keywords(t, "fork_exec", args));
  TRY(check_argument_count(t, "fork_exec", args.count, kArgumentCount, kArgumentCount));
  ChildPlan plan{};
  TRY(plan_child(t, plan, args));
  if (plan.hook != nullptr) before_fork(t);
  pid_t child = fork();
  if (child == 0) run_child(t, plan);
  int error = errno;
  if (plan.hook != nullptr) after_fork(t, false);
  if (child < 0) return t.raise_os_error(error);
  return child;
}

constexpr Method kSubprocessFunctions[] = {function<fork_and_execute>("fork_exec($module, /, *arguments)")};

}  // namespace
}  // namespace posix

extern constinit const ModuleSpec kSubprocessModule = {"_posixsubprocess", posix::kSubprocessFunctions};

}  // namespace imugi
