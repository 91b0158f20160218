// Calls that move data within the kernel, and the descriptors that only Linux has.
#include <grp.h>
#include <linux/memfd.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/syscall.h>

#include <cstdio>

#include "modules/io_vectors.h"
#include "modules/posix/posix.h"

namespace imugi::posix {
namespace {

using Offset = std::optional<off64_t>;
off64_t* pointer_to(Offset& offset) { return offset ? &*offset : nullptr; }

template <bool kReads>
Result<Size> transfer_many_at(Thread& t, int descriptor, Object& buffers, off_t offset, int flags) {
  if (!is_sequence(buffers))
    return t.raise(exc::TypeError, "{}() arg 2 must be a sequence", kReads ? "preadv" : "pwritev");
  IoVectors parts;
  TRY(parts.add_all(t, buffers, kReads));
  return system_call(
      t, [&] { return (kReads ? preadv2 : pwritev2)(descriptor, parts.data(), parts.count(), offset, flags); });
}

template <ssize_t (*Move)(int, off64_t*, int, off64_t*, size_t, unsigned)>
Result<Size> move_range(Thread& t, int source, int target, Size count, Offset from, Offset to, unsigned flags) {
  if (count < 0) return t.raise(exc::ValueError, "negative value for 'count' parameter");
  return system_call(t, [&] { return Move(source, pointer_to(from), target, pointer_to(to), count, flags); });
}
Result<Size> copy_range(Thread& t, int source, int target, Size count, Offset from, Offset to) {
  return move_range<copy_file_range>(t, source, target, count, from, to, 0);
}

// For the calls that return their error rather than set errno.
template <auto F, class... Arguments>
Result<void> advise(Thread& t, Arguments... arguments) {
  return system_action(t, [&] { return (errno = F(arguments...)) == 0 ? 0 : -1; });
}

Result<eventfd_t> read_event(Thread& t, FileDescriptor descriptor) {
  eventfd_t value = 0;
  TRY(system_action(t, [&] { return eventfd_read(descriptor.number, &value); }));
  return value;
}
Result<void> write_event(Thread& t, FileDescriptor descriptor, uint64_t value) {
  return system_action(t, [&] { return eventfd_write(descriptor.number, value); });
}

Result<long> open_process(Thread& t, pid_t process, unsigned flags) {
  return checked(t, syscall(SYS_pidfd_open, process, flags));
}

Result<Ref<Bytes>> kernel_random(Thread& t, Size size, int flags) {
  if (size < 0) return t.raise_os_error(EINVAL);
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  TRY(Bytes::resize(t, bytes, TRY(system_call(t, [&] { return getrandom(bytes->data, size, flags); }))));
  return bytes;
}

Result<Ref<List>> groups_of(Thread& t, CString user, Id group) {
  int count = 0;
  Vector<gid_t> groups;
  while (getgrouplist(user.text, group.value, groups.data(), &count) < 0) {
    while (groups.size() < count) TRY(groups.push(t, 0));
  }
  Ref<List> list = TRY(List::make(t));
  for (int i = 0; i < count; ++i) TRY(list->append(t, TRY(Int::make(t, id_as_int(groups[i])))));
  return list;
}

Result<void> join_groups(Thread& t, Path user, Id group) { return check(t, initgroups(user.text(), group.value)); }
Result<void> change_root(Thread& t, Path path) { return check(t, chroot(path.text()), path.given.get()); }

void synchronize_all(Thread& t) {
  Unlocked unlocked(t);
  sync();
}

Result<Ref<>> controlling_terminal(Thread& t) {
  char name[L_ctermid];
  return system_text(t, ctermid(name));
}

static_assert(EFD_CLOEXEC == 524288);
constexpr Method kLinuxFunctions[] = {
    function<transfer_many_at<true>>("preadv($module, fd, buffers, offset, flags=0, /)"),
    function<transfer_many_at<false>>("pwritev($module, fd, buffers, offset, flags=0, /)"),
    function<copy_range>("copy_file_range($module, /, src, dst, count, offset_src=None, offset_dst=None)"),
    function<move_range<splice>>("splice($module, /, src, dst, count, offset_src=None, offset_dst=None, flags=0)"),
    function<advise<posix_fadvise, int, off_t, off_t, int>>("posix_fadvise($module, fd, offset, length, advice, /)"),
    function<advise<posix_fallocate, int, off_t, off_t>>("posix_fallocate($module, fd, offset, length, /)"),
    function<query<eventfd, unsigned, int>>("eventfd($module, /, initval, flags=524288)"),
    function<read_event>("eventfd_read($module, /, fd)"),
    function<write_event>("eventfd_write($module, /, fd, value)"),
    function<open_process>("pidfd_open($module, /, pid, flags=0)"),
    function<kernel_random>("getrandom($module, /, size, flags=0)"),
    function<groups_of>("getgrouplist($module, user, group, /)"),
    function<join_groups>("initgroups($module, username, gid, /)"),
    function<change_root>("chroot($module, /, path)"),
    function<synchronize_all>("sync($module, /)"),
    function<controlling_terminal>("ctermid($module, /)"),
};

constexpr Module::IntConstant kLinuxConstants[] = {
    IMUGI_CONSTANT(EFD_CLOEXEC),
    IMUGI_CONSTANT(EFD_NONBLOCK),
    IMUGI_CONSTANT(EFD_SEMAPHORE),
    IMUGI_CONSTANT(GRND_NONBLOCK),
    IMUGI_CONSTANT(GRND_RANDOM),
    IMUGI_CONSTANT(MFD_HUGETLB),
    IMUGI_CONSTANT(MFD_HUGE_16GB),
    IMUGI_CONSTANT(MFD_HUGE_16MB),
    IMUGI_CONSTANT(MFD_HUGE_1GB),
    IMUGI_CONSTANT(MFD_HUGE_1MB),
    IMUGI_CONSTANT(MFD_HUGE_256MB),
    IMUGI_CONSTANT(MFD_HUGE_2GB),
    IMUGI_CONSTANT(MFD_HUGE_2MB),
    IMUGI_CONSTANT(MFD_HUGE_32MB),
    IMUGI_CONSTANT(MFD_HUGE_512KB),
    IMUGI_CONSTANT(MFD_HUGE_512MB),
    IMUGI_CONSTANT(MFD_HUGE_64KB),
    IMUGI_CONSTANT(MFD_HUGE_8MB),
    IMUGI_CONSTANT(MFD_HUGE_MASK),
    IMUGI_CONSTANT(MFD_HUGE_SHIFT),
    IMUGI_CONSTANT(POSIX_FADV_DONTNEED),
    IMUGI_CONSTANT(POSIX_FADV_NOREUSE),
    IMUGI_CONSTANT(POSIX_FADV_NORMAL),
    IMUGI_CONSTANT(POSIX_FADV_RANDOM),
    IMUGI_CONSTANT(POSIX_FADV_SEQUENTIAL),
    IMUGI_CONSTANT(POSIX_FADV_WILLNEED),
    IMUGI_CONSTANT(RWF_APPEND),
    IMUGI_CONSTANT(RWF_DSYNC),
    IMUGI_CONSTANT(RWF_HIPRI),
    IMUGI_CONSTANT(RWF_NOWAIT),
    IMUGI_CONSTANT(RWF_SYNC),
    IMUGI_CONSTANT(SPLICE_F_MORE),
    IMUGI_CONSTANT(SPLICE_F_MOVE),
    IMUGI_CONSTANT(SPLICE_F_NONBLOCK),
    {"P_PIDFD", 3},
};

}  // namespace

Result<void> add_linux(Thread& t, Module& module) {
  TRY(module.add_functions(t, kLinuxFunctions));
  return module.add_constants(t, kLinuxConstants);
}

}  // namespace imugi::posix
