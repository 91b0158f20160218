// fcntl: the system calls that control and lock descriptors.
#include <sys/file.h>
#include <sys/ioctl.h>

#include "modules/posix/posix.h"

namespace imugi {
namespace {

// The kernel's structures are not described to us, so it works on a roomy copy of the caller's bytes.
constexpr Size kControlRoom = 1024;

// `control` takes an int or a pointer. Gives its result or, for bytes that may not be changed, what became of them.
template <class Control>
Result<Ref<>> run_control(Thread& t, const char* name, Object& argument, bool may_change, Control control) {
  auto run = [&](auto value) { return system_call(t, [&] { return control(value); }); };
  if (!is<Str>(argument) && !has_buffer(argument)) {
    return to_object(t, run(static_cast<unsigned>(TRY(to_index(t, argument))->low_bits())));
  }
  Buffer buffer;
  if (!is<Str>(argument)) buffer = TRY(get_buffer(t, argument));
  std::string_view bytes = buffer.owner ? buffer.view() : TRY(argument.as<Str>().utf8(t));
  bool changes = may_change && !buffer.readonly;
  if (std::ssize(bytes) > kControlRoom) {
    if (changes) return to_object(t, run(buffer.data));
    return t.raise(exc::ValueError, "{} string arg too long", name);
  }
  char copy[kControlRoom + 1] = {};
  std::copy(bytes.begin(), bytes.end(), copy);
  int result = TRY(run(copy));
  if (!changes) return Bytes::make(t, {copy, bytes.size()});
  std::copy_n(copy, buffer.size, buffer.data);
  return Int::make(t, result);
}

Result<Ref<>> control_file(Thread& t, FileDescriptor file, int command, Object& argument) {
  TRY(audit(t, "fcntl.fcntl", file.number, command, argument));
  return run_control(t, "fcntl", argument, false, [&](auto value) { return fcntl(file.number, command, value); });
}

Result<Ref<>> control_device(Thread& t, FileDescriptor file, int64_t request, Object& argument, bool may_change) {
  TRY(audit(t, "fcntl.ioctl", file.number, request, argument));
  auto control = [&](auto value) { return ioctl(file.number, static_cast<unsigned>(request), value); };
  return run_control(t, "ioctl", argument, may_change, control);
}

Result<void> lock_file(Thread& t, FileDescriptor file, int operation) {
  TRY(audit(t, "fcntl.flock", file.number, operation));
  return system_action(t, [&] { return flock(file.number, operation); });
}

Result<void> lock_bytes(Thread& t, FileDescriptor file, int operation, int64_t size, int64_t start, short whence) {
  TRY(audit(t, "fcntl.lockf", file.number, operation, size, start, whence));
  if (operation != LOCK_UN && (operation & (LOCK_SH | LOCK_EX)) == 0)
    return t.raise(exc::ValueError, "unrecognized lockf argument");
  short kind = operation == LOCK_UN ? F_UNLCK : (operation & LOCK_SH) != 0 ? F_RDLCK : F_WRLCK;
  struct flock region = {.l_type = kind, .l_whence = whence, .l_start = start, .l_len = size};
  return system_action(t, [&] { return fcntl(file.number, (operation & LOCK_NB) != 0 ? F_SETLK : F_SETLKW, &region); });
}

constexpr Method kFcntlFunctions[] = {
    function<control_file>("fcntl($module, fd, cmd, arg=0, /)"),
    function<control_device>("ioctl($module, fd, request, arg=0, mutate_flag=True, /)"),
    function<lock_file>("flock($module, fd, operation, /)"),
    function<lock_bytes>("lockf($module, fd, cmd, len=0, start=0, whence=0, /)"),
};

constexpr Module::IntConstant kFcntlConstants[] = {
    IMUGI_CONSTANT(LOCK_SH),      IMUGI_CONSTANT(LOCK_EX),       IMUGI_CONSTANT(LOCK_NB),
    IMUGI_CONSTANT(LOCK_UN),      IMUGI_CONSTANT(F_DUPFD),       IMUGI_CONSTANT(F_DUPFD_CLOEXEC),
    IMUGI_CONSTANT(F_GETFD),      IMUGI_CONSTANT(F_SETFD),       IMUGI_CONSTANT(F_GETFL),
    IMUGI_CONSTANT(F_SETFL),      IMUGI_CONSTANT(F_GETLK),       IMUGI_CONSTANT(F_SETLK),
    IMUGI_CONSTANT(F_SETLKW),     IMUGI_CONSTANT(F_OFD_GETLK),   IMUGI_CONSTANT(F_OFD_SETLK),
    IMUGI_CONSTANT(F_OFD_SETLKW), IMUGI_CONSTANT(F_GETOWN),      IMUGI_CONSTANT(F_SETOWN),
    IMUGI_CONSTANT(F_GETSIG),     IMUGI_CONSTANT(F_SETSIG),      IMUGI_CONSTANT(F_RDLCK),
    IMUGI_CONSTANT(F_WRLCK),      IMUGI_CONSTANT(F_UNLCK),       IMUGI_CONSTANT(F_SETLEASE),
    IMUGI_CONSTANT(F_GETLEASE),   IMUGI_CONSTANT(F_NOTIFY),      IMUGI_CONSTANT(F_GETPIPE_SZ),
    IMUGI_CONSTANT(F_SETPIPE_SZ), IMUGI_CONSTANT(F_ADD_SEALS),   IMUGI_CONSTANT(F_GET_SEALS),
    IMUGI_CONSTANT(F_SEAL_SEAL),  IMUGI_CONSTANT(F_SEAL_SHRINK), IMUGI_CONSTANT(F_SEAL_GROW),
    IMUGI_CONSTANT(F_SEAL_WRITE), IMUGI_CONSTANT(FD_CLOEXEC),    IMUGI_CONSTANT(FASYNC),
    IMUGI_CONSTANT(DN_ACCESS),    IMUGI_CONSTANT(DN_MODIFY),     IMUGI_CONSTANT(DN_CREATE),
    IMUGI_CONSTANT(DN_DELETE),    IMUGI_CONSTANT(DN_RENAME),     IMUGI_CONSTANT(DN_ATTRIB),
    IMUGI_CONSTANT(DN_MULTISHOT),
};

Result<void> set_up_fcntl(Thread& t, Module& module) { return module.add_constants(t, kFcntlConstants); }

}  // namespace

extern constinit const ModuleSpec kFcntlModule = {"fcntl", kFcntlFunctions, set_up_fcntl};

}  // namespace imugi
