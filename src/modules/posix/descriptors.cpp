// Operations on file descriptors. Every new one is closed on exec unless the caller asks otherwise.
#include <pty.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <utmp.h>

#include <climits>

#include "modules/io/text_codec.h"
#include "modules/io_vectors.h"
#include "modules/posix/posix.h"
#include "object/interpreter.h"

namespace imugi::posix {
namespace {

Result<int> open_descriptor(Thread& t, Path path, int flags, int mode, Directory directory) {
  TRY(audit(t, "open", path.given, nullptr, flags | O_CLOEXEC));
  return open_path(t, path, flags | O_CLOEXEC, mode, directory.descriptor);
}

void close_between(Thread&, int first, int limit) { close_descriptors(first, limit); }

Result<int> duplicate_onto(Thread& t, int source, int target, bool inheritable) {
  return system_call(t, [&] { return inheritable ? dup2(source, target) : dup3(source, target, O_CLOEXEC); });
}

template <class Read>
Result<Ref<Bytes>> read_with(Thread& t, Size size, Read read_into) {
  if (size < 0) return t.raise_os_error(EINVAL);
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  Size count = TRY(checked(t, TRY(read_into(bytes->data))));
  TRY(Bytes::resize(t, bytes, count));
  return bytes;
}

Result<Ref<Bytes>> read_bytes(Thread& t, OwnDescriptor descriptor, Size size) {
  return read_with(t, size, [&](void* target) { return read_descriptor(t, descriptor, target, size); });
}

Result<Ref<Bytes>> read_bytes_at(Thread& t, OwnDescriptor descriptor, Size size, int64_t offset) {
  return read_with(t, size,
                   [&](void* target) { return blocking(t, [&] { return pread(descriptor, target, size, offset); }); });
}

Result<Size> write_bytes(Thread& t, OwnDescriptor descriptor, Buffer bytes) {
  return checked(t, TRY(write_descriptor(t, descriptor, bytes.view())));
}

Result<Size> write_bytes_at(Thread& t, OwnDescriptor descriptor, Buffer bytes, int64_t offset) {
  return system_call(t, [&] { return pwrite(descriptor, bytes.data, bytes.size, offset); });
}

template <bool kReads>
Result<Size> transfer_many(Thread& t, int descriptor, Object& given) {
  if (!is_sequence(given)) return t.raise(exc::TypeError, "{}() arg 2 must be a sequence", kReads ? "readv" : "writev");
  IoVectors pieces;
  TRY(pieces.add_all(t, given, kReads));
  return system_call(t, [&] { return (kReads ? readv : writev)(descriptor, pieces.data(), pieces.count()); });
}

Result<Size> send_file(Thread& t, int target, int source, std::optional<off_t> offset, Size count) {
  return system_call(t, [&] { return sendfile(target, source, offset ? &*offset : nullptr, count); });
}

Result<Ref<Tuple>> make_pipe_with(Thread& t, int flags) {
  int ends[2];
  TRY(check(t, pipe2(ends, flags)));
  Result<int> reader = keep_descriptor(t, ends[0]);
  if (reader.failed()) {
    close(ends[1]);
    return Failure{};
  }
  Result<int> writer = keep_descriptor(t, ends[1]);
  if (writer.failed()) discard_descriptor(t, reader.take());
  return tuple_of(t, reader.take(), TRY(writer));
}

Result<Ref<Tuple>> make_pipe(Thread& t) { return make_pipe_with(t, O_CLOEXEC); }
Result<int> make_memory_file(Thread& t, Path name, unsigned flags) {
  return checked(t, memfd_create(name.text(), flags));
}

template <int (*Sync)(int)>
Result<void> synchronize(Thread& t, FileDescriptor file) {
  return system_action(t, [&] { return Sync(file.number); });
}

Result<void> lock_region(Thread& t, int descriptor, int operation, int64_t size) {
  TRY(audit(t, "os.lockf", descriptor, operation, size));
  return system_action(t, [&] { return lockf(descriptor, operation, size); });
}

// Being inheritable and being blocking are each the absence of a flag.
template <int kGet, int kFlag>
Result<bool> lacks_flag(Thread& t, OwnDescriptor descriptor) {
  return (TRY(checked(t, fcntl(descriptor, kGet))) & kFlag) == 0;
}

template <int kGet, int kSet, int kFlag>
Result<void> clear_flag_if(Thread& t, OwnDescriptor descriptor, int clears) {
  int flags = TRY(checked(t, fcntl(descriptor, kGet)));
  return check(t, fcntl(descriptor, kSet, clears != 0 ? flags & ~kFlag : flags | kFlag));
}

bool is_terminal(Thread& t, int descriptor) { return owns_descriptor(t, descriptor) && isatty(descriptor) != 0; }

Result<Ref<>> terminal_name(Thread& t, int descriptor) {
  char name[PATH_MAX];
  if (int error = ttyname_r(descriptor, name, sizeof name)) return t.raise_os_error(error);
  return system_text(t, name);
}

Result<Ref<>> terminal_encoding(Thread& t, int descriptor) {
  if (!is_terminal(t, descriptor)) return t.none();
  return t.interpreter.config.utf8_mode ? retain(t.name("utf-8")) : io::locale_encoding(t);
}

Result<Ref<Tuple>> open_terminal_pair(Thread& t) {
  int ends[2];
  TRY(check(t, openpty(&ends[0], &ends[1], nullptr, nullptr, nullptr)));
  for (int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return tuple_of(t, ends[0], ends[1]);
}

Result<void> log_in_terminal(Thread& t, FileDescriptor terminal) { return check(t, login_tty(terminal.number)); }

constexpr Method kDescriptorFunctions[] = {
    function<open_descriptor>("open($module, /, path, flags, mode=511, *, dir_fd=None)"),
    function<close_descriptor>("close($module, /, fd)"),
    function<close_between>("closerange($module, fd_low, fd_high, /)"),
    function<duplicate_descriptor>("dup($module, fd, /)"),
    function<duplicate_onto>("dup2($module, /, fd, fd2, inheritable=True)"),
    function<read_bytes>("read($module, fd, length, /)"),
    function<read_bytes_at>("pread($module, fd, length, offset, /)"),
    function<write_bytes>("write($module, fd, data, /)"),
    function<write_bytes_at>("pwrite($module, fd, data, offset, /)"),
    function<transfer_many<true>>("readv($module, fd, buffers, /)"),
    function<transfer_many<false>>("writev($module, fd, buffers, /)"),
    function<send_file>("sendfile($module, /, out_fd, in_fd, offset, count)"),
    function<query<lseek, OwnDescriptor, int64_t, int>>("lseek($module, fd, position, how, /)"),
    function<make_pipe>("pipe($module, /)"),
    function<make_pipe_with>("pipe2($module, flags, /)"),
    function<make_memory_file>("memfd_create($module, /, name, flags=1)"),
    function<synchronize<fsync>>("fsync($module, /, fd)"),
    function<synchronize<fdatasync>>("fdatasync($module, /, fd)"),
    function<lock_region>("lockf($module, fd, command, length, /)"),
    function<lacks_flag<F_GETFD, FD_CLOEXEC>>("get_inheritable($module, fd, /)"),
    function<clear_flag_if<F_GETFD, F_SETFD, FD_CLOEXEC>>("set_inheritable($module, fd, inheritable, /)"),
    function<lacks_flag<F_GETFL, O_NONBLOCK>>("get_blocking($module, fd, /)"),
    function<clear_flag_if<F_GETFL, F_SETFL, O_NONBLOCK>>("set_blocking($module, fd, blocking, /)"),
    function<is_terminal>("isatty($module, fd, /)"),
    function<terminal_name>("ttyname($module, fd, /)"),
    function<terminal_encoding>("device_encoding($module, /, fd)"),
    function<open_terminal_pair>("openpty($module, /)"),
    function<log_in_terminal>("login_tty($module, fd, /)"),
    function<query<tcgetpgrp, int>>("tcgetpgrp($module, fd, /)"),
    function<command<tcsetpgrp, int, int>>("tcsetpgrp($module, fd, pgid, /)"),
};

}  // namespace

void close_descriptors(int first, int limit) {
  first = std::max(first, 0);
  if (first >= limit || close_range(first, limit - 1, 0) == 0) return;
  for (long last = std::min<long>(limit, sysconf(_SC_OPEN_MAX)); first < last; ++first) close(first);
}

Result<void> add_descriptors(Thread& t, Module& module) { return module.add_functions(t, kDescriptorFunctions); }

}  // namespace imugi::posix
