// Which native functions a confined interpreter gets. The rest are never made, so no introspection can find them.
#include "modules/sandbox/state.h"
#include "object/exception.h"

namespace imugi {
namespace {

using enum Permission;

struct Rule {
  std::string_view module;
  Permission permission;
  std::string_view names;  // Each followed by a space.
};

// A function of one of these modules that is not named here is refused, whatever has been granted. Those that take a
// path or a descriptor check it themselves.
constexpr Rule kFunctionRules[] = {
    {"posix", Anyone,
     "_path_normpath fspath strerror major minor makedev urandom getrandom cpu_count uname times sysconf confstr "
     "getpid getppid getuid geteuid getgid getegid getcwd getcwdb sched_yield sched_getaffinity register_at_fork "
     "WCOREDUMP WIFCONTINUED WIFSTOPPED WIFSIGNALED WIFEXITED WEXITSTATUS WSTOPSIG WTERMSIG waitstatus_to_exitcode "
     "_exit abort "
     "open stat lstat access listdir scandir readlink mkdir rmdir unlink remove rename replace truncate utime chmod "
     "close dup pipe read pread write pwrite lseek fstat ftruncate fchmod fsync fdatasync isatty device_encoding "
     "get_terminal_size get_blocking set_blocking get_inheritable set_inheritable "},
    {"posix", Environment, "putenv unsetenv getlogin "},
    {"posix", Processes,
     "fork execv execve system posix_spawn posix_spawnp kill killpg wait waitpid waitid wait3 wait4 getpgid getpgrp "
     "getsid "},
    {"_posixsubprocess", Processes, "fork_exec "},
    {"_socket", Anyone,
     "socketpair dup close getdefaulttimeout setdefaulttimeout htons ntohs htonl ntohl inet_aton inet_ntoa inet_pton "
     "inet_ntop CMSG_LEN CMSG_SPACE "},
    {"_socket", Network,
     "getaddrinfo getnameinfo gethostbyname gethostbyname_ex gethostbyaddr gethostname getservbyname getservbyport "
     "getprotobyname if_nameindex if_nametoindex if_indextoname "},
    {"_signal", Anyone, "signal getsignal set_wakeup_fd strsignal valid_signals "},
    {"_locale", Anyone, "setlocale localeconv strcoll strxfrm nl_langinfo getencoding "},
    {"resource", Anyone, "getrusage getrlimit getpagesize "},
    {"fcntl", Nobody, ""},
    {"termios", Nobody, ""},
    {"_faulthandler", Nobody, ""},
};

// These cannot be checked call by call: SQLite opens files itself, and a mapped file that shrinks ends the process.
constexpr Rule kModuleRules[] = {
    {"_sqlite3", NativeCode},
    {"mmap", NativeCode},
    {"_multiprocessing", Processes},
    {"_posixshmem", Processes},
};

bool lists(std::string_view names, std::string_view name) {
  for (size_t at = 0; at < names.size(); at = names.find(' ', at) + 1) {
    if (names.substr(at).starts_with(name) && names[at + name.size()] == ' ') return true;
  }
  return false;
}

Permission permission_for(std::string_view module, std::string_view function) {
  Permission otherwise = Anyone;
  for (const Rule& rule : kFunctionRules) {
    if (rule.module != module) continue;
    if (lists(rule.names, function)) return rule.permission;
    otherwise = Nobody;
  }
  return otherwise;
}

Result<void> refuse_call(Thread& t, Tuple& names, const Args&) {
  std::string_view module = names[0].as<Str>().ascii(), function = names[1].as<Str>().ascii();
  return require(t, permission_for(module, function), std::string(function) + "()");
}

constexpr Method kRefusal = method<refuse_call>("not_granted($self, /, *args, **kwargs)");

}  // namespace

Failure raise_not_granted(Thread& t, std::string_view message, Object* filename) {
  Type& type = t.type(exc::PermissionError);
  return t.raise(TRY(filename != nullptr ? call(t, type, EACCES, message, filename) : call(t, type, EACCES, message)));
}

bool is_granted(Thread& t, Permission permission) {
  if (!is_confined(t)) return true;
  const Grants& grants = t.interpreter.sandbox->grants;
  const bool granted[] = {true, grants.network, grants.processes, grants.environment, grants.native_code, false};
  return granted[static_cast<int>(permission)];
}

Result<void> require(Thread& t, Permission permission, std::string_view subject) {
  if (is_granted(t, permission)) return {};
  if (permission == Nobody) return raise_not_granted(t, std::string(subject) + " is not available in a sandbox");
  constexpr const char* kNames[] = {"", "the network", "processes", "the environment", "native code"};
  return raise_not_granted(t, std::string(subject) + " needs a grant of " + kNames[static_cast<int>(permission)]);
}

Result<void> require_own_process(Thread& t, std::string_view subject) {
  if (t.interpreter.config.owns_process) return {};
  return raise_not_granted(t, std::string(subject) + " would affect the whole of the host's process");
}

Result<void> screen_module(Thread& t, std::string_view name) {
  // Whatever imports these two can do without them, and expects an ImportError.
  if (name == "_libffi" && require(t, NativeCode, "calling C").failed()) {
    Ref<Exception> refusal = t.take_error();
    (void)t.raise(exc::ImportError, "this module needs a grant of native code");
    return t.chain_cause(std::move(refusal));
  }
  if (name == "_libedit" && (is_confined(t) || !t.interpreter.config.owns_process))
    return t.raise(exc::ImportError, "line editing needs the terminal, which is the host's");
  for (const Rule& rule : kModuleRules) {
    if (rule.module == name) return require(t, rule.permission, name);
  }
  return {};
}

Result<Ref<>> screen_function(Thread& t, Module& module, const Method& row, Object* module_name) {
  if (module.native == nullptr || is_granted(t, permission_for(module.native->name, row.name())))
    return NativeFunction::make(t, row, &module, module_name);
  return NativeFunction::make(t, kRefusal, TRY(tuple_of(t, module.native->name, row.name())).get(), module_name);
}

}  // namespace imugi
