// Operations on files by name.
#include <sys/sysmacros.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include "modules/posix/posix.h"

namespace imugi::posix {
namespace {

template <class Call>
Result<void> act_on(Thread& t, const Path& path, Call call) {
  return system_action(t, call, path.given.get());
}

Result<bool> can_access(Thread& t, Path path, int mode, Directory directory, bool effective_ids, bool follow_symlinks) {
  Reach reach = (mode & W_OK) != 0 ? Reach::Write : (mode & R_OK) != 0 ? Reach::Read : Reach::Look;
  Result<Place> found = Place::find(t, path, directory.descriptor, reach, follow_symlinks);
  if (found.failed()) return t.catch_error(exc::OSError) ? Result<bool>(false) : Failure{};
  Place place = found.take();
  int flags = place.link_flag() | (effective_ids ? AT_EACCESS : 0);
  return TRY(blocking(t, [&] { return faccessat(place.directory(), place.name(), mode, flags); })) == 0;
}

Result<void> change_directory(Thread& t, PathOrDescriptor path) {
  TRY(audit(t, "os.chdir", path.given));
  return act_on(t, path, [&] { return path.encoded ? chdir(path.text()) : fchdir(path.descriptor); });
}

Result<void> change_to_descriptor(Thread& t, FileDescriptor directory) {
  return change_directory(t, {{.descriptor = directory.number}});
}

template <bool kAsBytes>
Result<Ref<>> current_directory(Thread& t) {
  char* name = getcwd(nullptr, 0);
  if (name == nullptr) return t.raise_os_error(errno);
  auto result = Path{.is_bytes = kAsBytes}.name_like(t, name);
  std::free(name);
  return result;
}

Result<void> change_mode(Thread& t, PathOrDescriptor path, int mode, Directory directory, bool follow_symlinks) {
  TRY(audit(t, "os.chmod", path.given, mode, directory.for_audit()));
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Write, follow_symlinks));
  mode = permitted_mode(t, mode);
  int result = TRY(blocking(t, [&] {
    return path.encoded ? fchmodat(place.directory(), place.name(), mode, place.link_flag())
                        : fchmod(path.descriptor, mode);
  }));
  if (result != 0 && errno == ENOTSUP && !follow_symlinks) {
    return t.raise(exc::NotImplementedError, "chmod: follow_symlinks unavailable on this platform");
  }
  return check(t, result, path.given.get());
}

Result<void> change_descriptor_mode(Thread& t, int descriptor, int mode) {
  return change_mode(t, {{.descriptor = descriptor}}, mode, {AT_FDCWD}, true);
}

Result<void> change_owner(Thread& t, PathOrDescriptor path, Id user, Id group, Directory directory,
                          bool follow_symlinks) {
  TRY(check_descriptor_options(t, "chown", path, directory, follow_symlinks));
  TRY(audit(t, "os.chown", path.given, user.value, group.value, directory.for_audit()));
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Write, follow_symlinks));
  return act_on(t, path, [&] {
    if (!path.encoded) return fchown(path.descriptor, user.value, group.value);
    return fchownat(place.directory(), place.name(), user.value, group.value, place.link_flag());
  });
}

Result<void> change_descriptor_owner(Thread& t, int descriptor, Id user, Id group) {
  return change_owner(t, {{.descriptor = descriptor}}, user, group, {AT_FDCWD}, true);
}

Result<void> change_link_owner(Thread& t, Path path, Id user, Id group) {
  return change_owner(t, {std::move(path)}, user, group, {AT_FDCWD}, false);
}

Result<void> make_link(Thread& t, Path source, Path target, Directory from, Directory to, bool follow_symlinks) {
  TRY(audit(t, "os.link", source.given, target.given, from.for_audit(), to.for_audit()));
  // With all the defaults this is plain link(), which on Linux does not follow.
  int flags = follow_symlinks && (from.descriptor != AT_FDCWD || to.descriptor != AT_FDCWD) ? AT_SYMLINK_FOLLOW : 0;
  auto create = [&] { return linkat(from.descriptor, source.text(), to.descriptor, target.text(), flags); };
  return system_action(t, create, source.given.get(), target.given.get());
}

Result<void> make_symbolic_link(Thread& t, Path source, Path target, bool, Directory directory) {
  TRY(audit(t, "os.symlink", source.given, target.given, directory.for_audit()));
  auto create = [&] { return symlinkat(source.text(), directory.descriptor, target.text()); };
  return system_action(t, create, source.given.get(), target.given.get());
}

Result<Ref<>> read_link(Thread& t, Path path, Directory directory) {
  char target[PATH_MAX];
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Look));
  auto fetch = [&] { return readlinkat(place.directory(), place.name(), target, sizeof target); };
  return path.name_like(t, std::string_view(target, TRY(system_call(t, fetch, path.given.get()))));
}

Result<void> rename_path(Thread& t, Path source, Path target, Directory from, Directory to) {
  TRY(audit(t, "os.rename", source.given, target.given, from.for_audit(), to.for_audit()));
  Place old_place = TRY(Place::find(t, source, from.descriptor, Reach::Entry));
  Place new_place = TRY(Place::find(t, target, to.descriptor, Reach::Entry));
  auto move = [&] {
    return renameat(old_place.directory(), old_place.name(), new_place.directory(), new_place.name());
  };
  return system_action(t, move, source.given.get(), target.given.get());
}

Result<void> make_directory(Thread& t, Path path, int mode, Directory directory) {
  TRY(audit(t, "os.mkdir", path.given, mode, directory.for_audit()));
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Entry));
  return act_on(t, path, [&] { return mkdirat(place.directory(), place.name(), mode); });
}

Result<void> make_node(Thread& t, Path path, int mode, uint64_t device, Directory directory) {
  return system_action(t, [&] { return mknodat(directory.descriptor, path.text(), mode, device); });
}

Result<void> make_fifo(Thread& t, Path path, int mode, Directory directory) {
  return make_node(t, std::move(path), mode | S_IFIFO, 0, directory);
}

template <int kFlags>
Result<void> remove_path(Thread& t, Path path, Directory directory) {
  TRY(audit(t, kFlags == AT_REMOVEDIR ? Literal("os.rmdir") : Literal("os.remove"), path.given, directory.for_audit()));
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Entry));
  return act_on(t, path, [&] { return unlinkat(place.directory(), place.name(), kFlags); });
}

Result<void> truncate_path(Thread& t, PathOrDescriptor path, int64_t size) {
  TRY(audit(t, "os.truncate", path.given, size));
  if (!is_confined(t) && path.encoded) return act_on(t, path, [&] { return truncate(path.text(), size); });
  // There is no truncateat().
  int descriptor =
      path.encoded ? TRY(open_path(t, path, O_WRONLY | O_NONBLOCK | O_CLOEXEC, 0, AT_FDCWD)) : path.descriptor;
  TRY(require_descriptor(t, descriptor));
  Result<void> result = act_on(t, path, [&] { return ftruncate(descriptor, size); });
  if (path.encoded) discard_descriptor(t, descriptor);
  return result;
}

Result<void> truncate_descriptor(Thread& t, int descriptor, int64_t size) {
  return truncate_path(t, {{.descriptor = descriptor}}, size);
}

Result<timespec> split_nanoseconds(Thread& t, Object& nanoseconds) {
  Ref<Int> total = TRY(Int::exact(t, *TRY(to_index(t, nanoseconds))));
  auto parts = TRY(divmod(t, *total, *TRY(Int::make(t, kSecond)))).cast<Tuple>();
  return timespec{TRY(to_timestamp(t, (*parts)[0])).tv_sec, (*parts)[1].as<Int>().word_value()};
}

Result<void> set_times(Thread& t, PathOrDescriptor path, Object& seconds, Object* nanoseconds, Directory directory,
                       bool follow_symlinks) {
  timespec times[2] = {{0, UTIME_NOW}, {0, UTIME_NOW}};
  if (!t.is_none(seconds) && nanoseconds != nullptr) {
    return t.raise(exc::ValueError, "utime: you may specify either 'times' or 'ns' but not both");
  }
  if (!t.is_none(seconds) || nanoseconds != nullptr) {
    Tuple* pair = cast_if_exact<Tuple>(nanoseconds != nullptr ? *nanoseconds : seconds);
    if (pair == nullptr || pair->size != 2) {
      return t.raise(exc::TypeError, nanoseconds != nullptr
                                         ? "utime: 'ns' must be a tuple of two ints"
                                         : "utime: 'times' must be either a tuple of two ints or None");
    }
    for (int i : {0, 1}) times[i] = TRY((nanoseconds != nullptr ? split_nanoseconds : to_timestamp)(t, (*pair)[i]));
  }
  TRY(check_descriptor_options(t, "utime", path, directory, follow_symlinks));
  TRY(audit(t, "os.utime", path.given, seconds, nanoseconds, directory.for_audit()));
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Write, follow_symlinks));
  return system_action(t, [&] {
    return path.encoded ? utimensat(place.directory(), place.name(), times, place.link_flag())
                        : futimens(path.descriptor, times);
  });
}

unsigned device_major(Thread&, uint64_t device) { return major(device); }
unsigned device_minor(Thread&, uint64_t device) { return minor(device); }
uint64_t make_device(Thread&, int major_number, int minor_number) { return makedev(major_number, minor_number); }

// For os.path.normpath, which most work on paths passes through. The result is empty for the current folder.
Result<Ref<Str>> normalize_path(Thread& t, Str& path) {
  Size slashes = 0;
  while (slashes < path.size && path[slashes] == '/') ++slashes;
  Size root = slashes > 2 ? 1 : slashes;  // POSIX gives exactly two a meaning of their own.
  Vector<uint32_t> result;
  for (Size i = 0; i < root; ++i) TRY(result.push(t, '/'));
  Size fixed = root;  // What a ".." cannot remove.
  for (Size start = slashes, end = start; start < path.size; start = ++end) {
    while (end < path.size && path[end] != '/') ++end;
    if (end == start || (end == start + 1 && path[start] == '.')) continue;
    bool goes_up = end == start + 2 && path[start] == '.' && path[start + 1] == '.';
    if (goes_up && (root > 0 || result.size() > fixed)) {
      while (result.size() > fixed && result.pop() != '/') continue;
      continue;
    }
    if (result.size() > root) TRY(result.push(t, '/'));
    for (Size i = start; i < end; ++i) TRY(result.push(t, path[i]));
    if (goes_up) fixed = result.size();
  }
  return Str::from_characters(t, result.data(), result.size());
}

constexpr Method kPathFunctions[] = {
    function<normalize_path>("_path_normpath($module, /, path)"),
    function<can_access>("access($module, /, path, mode, *, dir_fd=None, effective_ids=False, follow_symlinks=True)"),
    function<change_directory>("chdir($module, /, path)"),
    function<change_to_descriptor>("fchdir($module, /, fd)"),
    function<current_directory<false>>("getcwd($module, /)"),
    function<current_directory<true>>("getcwdb($module, /)"),
    function<change_mode>("chmod($module, /, path, mode, *, dir_fd=None, follow_symlinks=True)"),
    function<change_descriptor_mode>("fchmod($module, /, fd, mode)"),
    function<change_owner>("chown($module, /, path, uid, gid, *, dir_fd=None, follow_symlinks=True)"),
    function<change_descriptor_owner>("fchown($module, /, fd, uid, gid)"),
    function<change_link_owner>("lchown($module, /, path, uid, gid)"),
    function<make_link>("link($module, /, src, dst, *, src_dir_fd=None, dst_dir_fd=None, follow_symlinks=True)"),
    function<make_symbolic_link>("symlink($module, /, src, dst, target_is_directory=False, *, dir_fd=None)"),
    function<read_link>("readlink($module, /, path, *, dir_fd=None)"),
    function<rename_path>("rename($module, /, src, dst, *, src_dir_fd=None, dst_dir_fd=None)"),
    function<rename_path>("replace($module, /, src, dst, *, src_dir_fd=None, dst_dir_fd=None)"),
    function<make_directory>("mkdir($module, /, path, mode=511, *, dir_fd=None)"),
    function<make_node>("mknod($module, /, path, mode=384, device=0, *, dir_fd=None)"),
    function<make_fifo>("mkfifo($module, /, path, mode=438, *, dir_fd=None)"),
    function<remove_path<AT_REMOVEDIR>>("rmdir($module, /, path, *, dir_fd=None)"),
    function<remove_path<0>>("unlink($module, /, path, *, dir_fd=None)"),
    function<remove_path<0>>("remove($module, /, path, *, dir_fd=None)"),
    function<truncate_path>("truncate($module, /, path, length)"),
    function<truncate_descriptor>("ftruncate($module, fd, length, /)"),
    function<set_times>("utime($module, /, path, times=None, *, ns=?, dir_fd=None, follow_symlinks=True)"),
    function<query<umask, int>>("umask($module, mask, /)"),
    function<device_major>("major($module, device, /)"),
    function<device_minor>("minor($module, device, /)"),
    function<make_device>("makedev($module, major, minor, /)"),
};

}  // namespace

Result<void> add_paths(Thread& t, Module& module) { return module.add_functions(t, kPathFunctions); }

}  // namespace imugi::posix
