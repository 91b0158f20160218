// Starting, replacing, signalling and waiting for processes.
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "modules/posix/posix.h"
#include "object/interpreter.h"
#include "types/struct_sequence.h"

namespace imugi::posix {
namespace {

struct ForkHooks {
  Vector<Ref<>> before, in_child, in_parent;
};

// A hook may register more, which wait for the next fork.
void run_fork_hooks(Thread& t, Vector<Ref<>>& hooks, bool newest_first) {
  for (Size i = 0, count = hooks.size(); i < count; ++i) {
    Object& hook = *hooks[newest_first ? count - 1 - i : i];
    if (!call(t, hook).or_null()) t.report_unraisable(&hook);
  }
}

// The forking thread holds the import lock, so that the child never inherits it from a thread that is gone.
void call_import_lock(Thread& t, Literal function) {
  Ref<> module = import_module(t, "_imp").or_null();
  if (!module || !call_method(t, *module, function).or_null()) t.report_unraisable(nullptr, "around a fork");
}

Result<void> register_fork_hooks(Thread& t, Object* before, Object* in_child, Object* in_parent) {
  if (before == nullptr && in_child == nullptr && in_parent == nullptr) {
    return t.raise(exc::TypeError, "At least one argument is required.");
  }
  for (auto [name, hook] :
       {std::pair{"before", before}, {"after_in_child", in_child}, {"after_in_parent", in_parent}}) {
    if (hook != nullptr && !is_callable(*hook))
      return t.raise(exc::TypeError, "'{}' must be callable, not {}", name, *hook->type);
  }
  ForkHooks& hooks = t.state<ForkHooks>();
  if (before != nullptr) TRY(hooks.before.push(t, retain(before)));
  if (in_child != nullptr) TRY(hooks.in_child.push(t, retain(in_child)));
  if (in_parent != nullptr) TRY(hooks.in_parent.push(t, retain(in_parent)));
  return {};
}

template <class Fork>
Result<pid_t> fork_with(Thread& t, Literal event, Fork make_child) {
  TRY(audit(t, event));
  before_fork(t);
  pid_t child = make_child();
  int error = errno;
  after_fork(t, child == 0);
  if (child < 0) return t.raise_os_error(error);
  return child;
}

Result<pid_t> fork_process(Thread& t) { return fork_with(t, "os.fork", fork); }

Result<Ref<Tuple>> fork_with_terminal(Thread& t) {
  int terminal = -1;
  pid_t child = TRY(fork_with(t, "os.forkpty", [&] { return forkpty(&terminal, nullptr, nullptr, nullptr); }));
  return tuple_of(t, child, terminal);
}

Result<void> collect_arguments(Thread& t, const char* subject, Object& given, StringArray& arguments) {
  if (!is<List>(given) && !is<Tuple>(given)) return t.raise(exc::TypeError, "{} must be a tuple or list", subject);
  TRY(arguments.add_paths(t, given));
  if (arguments.size() == 0) return t.raise(exc::ValueError, "{} must not be empty", subject);
  if (arguments.pointers()[0][0] == 0) return t.raise(exc::ValueError, "{} first element cannot be empty", subject);
  return {};
}

Result<void> execute(Thread& t, Path path, Object& given) {
  StringArray arguments;
  TRY(collect_arguments(t, "execv() arg 2", given, arguments));
  TRY(audit(t, "os.exec", path.given, given, nullptr));
  TRY(require_own_process(t, "execv()"));
  return check(t, execv(path.text(), arguments.pointers()));
}

Result<void> execute_in(Thread& t, PathOrDescriptor path, Object& given, Object& mapping) {
  StringArray arguments, variables;
  TRY(collect_arguments(t, "execve: argv", given, arguments));
  if (!is_mapping(mapping)) return t.raise(exc::TypeError, "execve: environment must be a mapping object");
  TRY(variables.add_variables(t, mapping));
  TRY(audit(t, "os.exec", path.given, given, mapping));
  TRY(require_own_process(t, "execve()"));
  char* const* environment = variables.pointers();
  int result = path.encoded ? execve(path.text(), arguments.pointers(), environment)
                            : fexecve(path.descriptor, arguments.pointers(), environment);
  return check(t, result, path.given.get());
}

Result<int> run_shell(Thread& t, Path command_line) {
  TRY(audit(t, "os.system", command_line.encoded));
  if (!t.is_stoppable) {
    Unlocked unlocked(t);
    return std::system(command_line.text());
  }
  // system() cannot be cut short, and it changes the process's signal handlers while it waits.
  const char* arguments[] = {"sh", "-c", command_line.text(), nullptr};
  pid_t shell = 0;
  if (posix_spawn(&shell, "/bin/sh", nullptr, nullptr, const_cast<char**>(arguments), environ) != 0) return -1;
  int status = 0;
  TRY(wait_for_child(t, 0, [&](int options) { return waitpid(shell, &status, options); }));
  return status;
}

Result<void> exit_now(Thread& t, int status) {
  TRY(require_own_process(t, "_exit()"));
  _exit(status);
}

Result<void> abort_now(Thread& t) {
  TRY(require_own_process(t, "abort()"));
  std::abort();
}

template <bool kWholeGroup>
Result<void> send_signal(Thread& t, int target, int number) {
  TRY(audit(t, kWholeGroup ? Literal("os.killpg") : Literal("os.kill"), target, number));
  TRY(check(t, kWholeGroup ? killpg(target, number) : kill(target, number)));
  return t.check_signals();  // The target may be this process.
}

Result<Ref<Tuple>> wait_for(Thread& t, int process, int options) {
  int status = 0;
  pid_t found = TRY(wait_for_child(t, options, [&](int how) { return waitpid(process, &status, how); }));
  return tuple_of(t, found, status);
}

Result<Ref<Tuple>> wait_for_any(Thread& t) { return wait_for(t, -1, 0); }

Result<Ref<Tuple>> wait_with_usage(Thread& t, int process, int options) {
  int status = 0;
  rusage used{};
  pid_t found = TRY(wait_for_child(t, options, [&](int how) { return wait4(process, &status, how, &used); }));
  return tuple_of(t, found, status, TRY(make_usage(t, used)));
}

Result<Ref<Tuple>> wait_for_any_with_usage(Thread& t, int options) { return wait_with_usage(t, -1, options); }

constexpr const char* kWaitFields[] = {"si_pid", "si_uid", "si_signo", "si_status", "si_code"};
constinit const TypeSpec kWaitSpec = struct_sequence<kWaitFields>("posix.waitid_result");

Result<Ref<>> wait_for_id(Thread& t, int kind, int64_t id, int options) {
  siginfo_t info{};
  TRY(wait_for_child(t, options, [&](int how) {
    return waitid(static_cast<idtype_t>(kind), id, &info, how) != 0 ? -1 : info.si_pid;
  }));
  if (info.si_pid == 0) return t.none();
  return make_struct_sequence<kWaitFields>(t, kWaitSpec, info.si_pid, info.si_uid, info.si_signo, info.si_status,
                                           info.si_code);
}

bool status_dumped_core(Thread&, int status) { return WCOREDUMP(status); }
bool status_continued(Thread&, int status) { return WIFCONTINUED(status); }
bool status_stopped(Thread&, int status) { return WIFSTOPPED(status); }
bool status_signalled(Thread&, int status) { return WIFSIGNALED(status); }
bool status_exited(Thread&, int status) { return WIFEXITED(status); }
int status_code(Thread&, int status) { return WEXITSTATUS(status); }
int status_fatal_signal(Thread&, int status) { return WTERMSIG(status); }

Result<int> status_to_exit_code(Thread& t, int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  if (WIFSIGNALED(status)) return -WTERMSIG(status);
  if (WIFSTOPPED(status)) return t.raise(exc::ValueError, "process stopped by delivery of signal {}", WSTOPSIG(status));
  return t.raise(exc::ValueError, "unknown wait status: {}", status);
}

constexpr Method kProcessFunctions[] = {
    function<register_fork_hooks>("register_at_fork($module, /, *, before=?, after_in_child=?, after_in_parent=?)"),
    function<fork_process>("fork($module, /)"),
    function<fork_with_terminal>("forkpty($module, /)"),
    function<execute>("execv($module, path, argv, /)"),
    function<execute_in>("execve($module, /, path, argv, env)"),
    function<run_shell>("system($module, /, command)"),
    function<exit_now>("_exit($module, /, status)"),
    function<abort_now>("abort($module, /)"),
    function<send_signal<false>>("kill($module, pid, signal, /)"),
    function<send_signal<true>>("killpg($module, pgid, signal, /)"),
    function<wait_for_any>("wait($module, /)"),
    function<wait_for>("waitpid($module, pid, options, /)"),
    function<wait_for_any_with_usage>("wait3($module, /, options)"),
    function<wait_with_usage>("wait4($module, /, pid, options)"),
    function<wait_for_id>("waitid($module, idtype, id, options, /)"),
    function<status_dumped_core>("WCOREDUMP($module, status, /)"),
    function<status_continued>("WIFCONTINUED($module, /, status)"),
    function<status_stopped>("WIFSTOPPED($module, /, status)"),
    function<status_signalled>("WIFSIGNALED($module, /, status)"),
    function<status_exited>("WIFEXITED($module, /, status)"),
    function<status_code>("WEXITSTATUS($module, /, status)"),
    function<status_code>("WSTOPSIG($module, /, status)"),
    function<status_fatal_signal>("WTERMSIG($module, /, status)"),
    function<status_to_exit_code>("waitstatus_to_exitcode($module, /, status)"),
};

}  // namespace

void before_fork(Thread& t) {
  run_fork_hooks(t, t.state<ForkHooks>().before, true);
  call_import_lock(t, "acquire_lock");
}

void after_fork(Thread& t, bool in_child) {
  if (in_child) {
    t.interpreter.pending_signals = 0;
    t.interpreter.after_fork(t);
  }
  call_import_lock(t, "release_lock");
  ForkHooks& hooks = t.state<ForkHooks>();
  run_fork_hooks(t, in_child ? hooks.in_child : hooks.in_parent, false);
}

Result<void> StringArray::add(Thread& t, Ref<Bytes> text) {
  TRY(pointers_.resize(t, size() + 2));
  pointers_[size()] = reinterpret_cast<char*>(text->data);
  return texts_.push(t, std::move(text));
}

Result<void> StringArray::add_paths(Thread& t, Object& iterable) {
  TRY(pointers_.resize(t, size() + 1));
  Ref<Tuple> items = TRY(Tuple::from_iterable(t, iterable));
  for (Object* item : *items) TRY(add(t, TRY(Path::from(t, *item)).encoded));
  return {};
}

Result<void> StringArray::add_variables(Thread& t, Object& mapping) {
  TRY(pointers_.resize(t, size() + 1));
  Ref<Tuple> names = TRY(Tuple::from_iterable(t, *TRY(mapping_keys(t, mapping))));
  for (Object* key : *names) {
    Path name = TRY(Path::from(t, *key)), value = TRY(Path::from(t, *TRY(get_item(t, mapping, *key))));
    if (name.encoded->size == 0 || std::strchr(name.text() + 1, '=') != nullptr) {
      return t.raise(exc::ValueError, "illegal environment variable name");
    }
    TRY(add(t, TRY(Bytes::make(t, std::string(name.text()) + '=' + value.text()))));
  }
  return {};
}

Result<void> add_processes(Thread& t, Module& module) {
  TRY(module.add_functions(t, kProcessFunctions));
  return module.add_types(t, {&kWaitSpec});
}

}  // namespace imugi::posix
