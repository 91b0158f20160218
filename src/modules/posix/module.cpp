// posix: the environment, facts about the system, and the assembly of the module.
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/times.h>
#include <sys/utsname.h>

#include <cstdlib>

#include "modules/posix/posix.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace posix {
namespace {

constexpr const char* kUnameFields[] = {"sysname", "nodename", "release", "version", "machine"};
constexpr const char* kTimesFields[] = {"user", "system", "children_user", "children_system", "elapsed"};
constexpr const char* kTerminalSizeFields[] = {"columns", "lines"};
constinit const TypeSpec kUnameSpec = struct_sequence<kUnameFields>("posix.uname_result");
constinit const TypeSpec kTimesSpec = struct_sequence<kTimesFields>("posix.times_result");
constinit const TypeSpec kTerminalSizeSpec = struct_sequence<kTerminalSizeFields>("os.terminal_size");

Result<Ref<Tuple>> system_names(Thread& t) {
  utsname names;
  TRY(check(t, uname(&names)));
  Ref<List> texts = TRY(List::make(t, 5));
  for (const char* name : {names.sysname, names.nodename, names.release, names.version, names.machine}) {
    texts->append_reserved(TRY(system_text(t, name)));
  }
  return TRY(call(t, t.type(kUnameSpec), texts)).cast<Tuple>();
}

Result<Ref<Tuple>> process_times(Thread& t) {
  tms used;
  clock_t elapsed = TRY(checked(t, times(&used)));
  auto ticks = static_cast<double>(sysconf(_SC_CLK_TCK));
  return make_struct_sequence<kTimesFields>(t, kTimesSpec, used.tms_utime / ticks, used.tms_stime / ticks,
                                            used.tms_cutime / ticks, used.tms_cstime / ticks, elapsed / ticks);
}

Result<Ref<Tuple>> terminal_size(Thread& t, OwnDescriptor descriptor) {
  winsize size;
  TRY(check(t, ioctl(descriptor, TIOCGWINSZ, &size)));
  return make_struct_sequence<kTerminalSizeFields>(t, kTerminalSizeSpec, size.ws_col, size.ws_row);
}

Result<Ref<Tuple>> load_average(Thread& t) {
  double loads[3];
  if (getloadavg(loads, 3) != 3) return t.raise(exc::OSError, "Load averages are unobtainable");
  return tuple_of(t, loads[0], loads[1], loads[2]);
}

long processor_count(Thread&) { return sysconf(_SC_NPROCESSORS_ONLN); }
Result<Ref<>> error_text(Thread& t, int number) { return system_text(t, std::strerror(number)); }
Result<Ref<>> path_of(Thread& t, Object& path) { return file_system_path(t, path); }

Result<Ref<Bytes>> random_bytes(Thread& t, Size size) {
  if (size < 0) return t.raise(exc::ValueError, "negative argument not allowed");
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  constexpr Size kBetweenPolls = 1 << 20;
  for (Size done = 0; done < size;) {
    done += TRY(system_call(t, [&] { return getrandom(bytes->data + done, std::min(size - done, kBetweenPolls), 0); }));
    TRY(t.charge());
  }
  return bytes;
}

#define IMUGI_SETTING(name) \
  { #name, _##name }
constexpr Module::IntConstant kSystemSettings[] = {
    IMUGI_SETTING(SC_ARG_MAX),          IMUGI_SETTING(SC_AVPHYS_PAGES),     IMUGI_SETTING(SC_CHILD_MAX),
    IMUGI_SETTING(SC_CLK_TCK),          IMUGI_SETTING(SC_GETGR_R_SIZE_MAX), IMUGI_SETTING(SC_GETPW_R_SIZE_MAX),
    IMUGI_SETTING(SC_IOV_MAX),          IMUGI_SETTING(SC_LINE_MAX),         IMUGI_SETTING(SC_LOGIN_NAME_MAX),
    IMUGI_SETTING(SC_NGROUPS_MAX),      IMUGI_SETTING(SC_NPROCESSORS_CONF), IMUGI_SETTING(SC_NPROCESSORS_ONLN),
    IMUGI_SETTING(SC_OPEN_MAX),         IMUGI_SETTING(SC_PAGESIZE),         IMUGI_SETTING(SC_PAGE_SIZE),
    IMUGI_SETTING(SC_PHYS_PAGES),       IMUGI_SETTING(SC_SEM_NSEMS_MAX),    IMUGI_SETTING(SC_SEM_VALUE_MAX),
    IMUGI_SETTING(SC_THREAD_STACK_MIN), IMUGI_SETTING(SC_TTY_NAME_MAX),     IMUGI_SETTING(SC_VERSION),
};
constexpr Module::IntConstant kPathSettings[] = {
    IMUGI_SETTING(PC_CHOWN_RESTRICTED), IMUGI_SETTING(PC_FILESIZEBITS), IMUGI_SETTING(PC_LINK_MAX),
    IMUGI_SETTING(PC_MAX_CANON),        IMUGI_SETTING(PC_MAX_INPUT),    IMUGI_SETTING(PC_NAME_MAX),
    IMUGI_SETTING(PC_NO_TRUNC),         IMUGI_SETTING(PC_PATH_MAX),     IMUGI_SETTING(PC_PIPE_BUF),
};
constexpr Module::IntConstant kTextSettings[] = {
    IMUGI_SETTING(CS_GNU_LIBC_VERSION),
    IMUGI_SETTING(CS_GNU_LIBPTHREAD_VERSION),
    IMUGI_SETTING(CS_PATH),
};
#undef IMUGI_SETTING

Result<int> setting_number(Thread& t, Table<Module::IntConstant> settings, Object& name) {
  if (is<Int>(name)) return to_int32(t, name);
  if (!is<Str>(name)) return t.raise(exc::TypeError, "configuration names must be strings or integers");
  for (const Module::IntConstant& setting : settings) {
    if (name.as<Str>().equals(setting.name)) return static_cast<int>(setting.value);
  }
  return t.raise(exc::ValueError, "unrecognized configuration name");
}

// -1 without errno means that there is no limit.
Result<long> limit_or_error(Thread& t, long value, Object* path = nullptr) {
  return errno == 0 ? value : checked(t, value, path);
}

Result<long> system_setting(Thread& t, Object& name) {
  int number = TRY(setting_number(t, kSystemSettings, name));
  errno = 0;
  return limit_or_error(t, sysconf(number));
}

Result<long> path_setting(Thread& t, PathOrDescriptor path, Object& name) {
  int number = TRY(setting_number(t, kPathSettings, name));
  errno = 0;
  return limit_or_error(t, path.encoded ? pathconf(path.text(), number) : fpathconf(path.descriptor, number),
                        path.given.get());
}

Result<Ref<>> text_setting(Thread& t, Object& name) {
  int number = TRY(setting_number(t, kTextSettings, name));
  char text[4096];
  errno = 0;
  if (confstr(number, text, sizeof text) > 0) return system_text(t, text);
  return errno == 0 ? Result<Ref<>>(t.none()) : t.raise_os_error(errno);
}

Result<void> add_setting_names(Thread& t, Module& module, const char* name, Table<Module::IntConstant> settings) {
  Ref<Dict> names = TRY(Dict::make(t));
  for (const Module::IntConstant& setting : settings) {
    TRY(names->set(t, Literal::from_table(setting.name), TRY(Int::make(t, setting.value))));
  }
  return module.add(t, name, names);
}

Result<void> put_variable(Thread& t, Object& given_name, Object& given_value) {
  Path name = TRY(Path::from(t, given_name)), value = TRY(Path::from(t, given_value));
  if (std::strchr(name.text(), '=') != nullptr) return t.raise(exc::ValueError, "illegal environment variable name");
  TRY(audit(t, "os.putenv", name.encoded, value.encoded));
  return check(t, setenv(name.text(), value.text(), 1));
}

Result<void> unset_variable(Thread& t, Object& given_name) {
  Path name = TRY(Path::from(t, given_name));
  TRY(audit(t, "os.unsetenv", name.encoded));
  return check(t, unsetenv(name.text()));
}

Result<Ref<Dict>> read_environment(Thread& t) {
  Ref<Dict> variables = TRY(Dict::make(t));
  if (!is_granted(t, Permission::Environment)) return variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (equals == nullptr) continue;
    Ref<Bytes> name = TRY(Bytes::make(t, std::string_view(*entry, equals - *entry)));
    TRY(variables->set_default(t, *name, *TRY(Bytes::make(t, equals + 1))));
  }
  return variables;
}

// Tells the os module which functions take dir_fd, follow_symlinks or a descriptor.
constexpr const char* kAvailableCalls =
    "HAVE_FACCESSAT HAVE_FCHDIR HAVE_FCHMOD HAVE_FCHMODAT HAVE_FCHOWN HAVE_FCHOWNAT HAVE_FEXECVE HAVE_FDOPENDIR "
    "HAVE_FPATHCONF HAVE_FSTATAT HAVE_FSTATVFS HAVE_FTRUNCATE HAVE_FUTIMENS HAVE_LINKAT HAVE_LCHOWN HAVE_LSTAT "
    "HAVE_MKDIRAT HAVE_MKFIFOAT HAVE_MKNODAT HAVE_OPENAT HAVE_READLINKAT HAVE_RENAMEAT HAVE_SYMLINKAT HAVE_UNLINKAT "
    "HAVE_UTIMENSAT";

constexpr Method kSystemFunctions[] = {
    function<system_names>("uname($module, /)"),
    function<process_times>("times($module, /)"),
    function<terminal_size>("get_terminal_size($module, fd=1, /)"),
    function<load_average>("getloadavg($module, /)"),
    function<processor_count>("cpu_count($module, /)"),
    function<error_text>("strerror($module, code, /)"),
    function<path_of>("fspath($module, /, path)"),
    function<random_bytes>("urandom($module, size, /)"),
    function<system_setting>("sysconf($module, name, /)"),
    function<path_setting>("pathconf($module, /, path, name)"),
    function<path_setting>("fpathconf($module, fd, name, /)"),
    function<text_setting>("confstr($module, name, /)"),
    function<put_variable>("putenv($module, name, value, /)"),
    function<unset_variable>("unsetenv($module, name, /)"),
};

Result<void> set_up_posix(Thread& t, Module& module) {
  for (auto add_part : {add_status, add_paths, add_directories, add_descriptors, add_processes, add_identity,
                        add_spawning, add_scheduling, add_linux, add_constants}) {
    TRY(add_part(t, module));
  }
  // shutil copes with their absence, but not with a refusal.
  if (!is_confined(t)) TRY(add_extended_attributes(t, module));
  TRY(module.add(t, "environ", read_environment(t)));
  TRY(module.add(t, "error", t.type(exc::OSError)));
  TRY(module.add(t, "_have_functions", call_method(t, *TRY(Str::from_ascii(t, kAvailableCalls)), "split")));
  TRY(add_setting_names(t, module, "sysconf_names", kSystemSettings));
  TRY(add_setting_names(t, module, "pathconf_names", kPathSettings));
  TRY(add_setting_names(t, module, "confstr_names", kTextSettings));
  return module.add_types(t, {&kUnameSpec, &kTimesSpec, &kTerminalSizeSpec});
}

}  // namespace

Result<Directory> Directory::convert(Thread& t, Object& argument, Where where) {
  if (t.is_none(argument)) return Directory{AT_FDCWD};
  if (has_index(argument)) return Directory{TRY(PathOrDescriptor::convert(t, argument, where)).descriptor};
  return t.raise(exc::TypeError, "argument should be integer or None, not {}", *argument.type);
}

Result<void> check_descriptor_options(Thread& t, const char* function, const Path& path, Directory directory,
                                      bool follow_symlinks) {
  if (path.encoded) return {};
  if (directory.descriptor != AT_FDCWD)
    return t.raise(exc::ValueError, "{}: can't specify both dir_fd and fd", function);
  if (!follow_symlinks) return t.raise(exc::ValueError, "{}: cannot use fd and follow_symlinks together", function);
  return {};
}

}  // namespace posix

extern constinit const ModuleSpec kPosixModule = {"posix", posix::kSystemFunctions, posix::set_up_posix};

}  // namespace imugi
