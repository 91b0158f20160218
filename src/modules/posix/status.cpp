// stat() and statvfs(), and their results.
#include <sys/statvfs.h>

#include "modules/posix/posix.h"
#include "types/struct_sequence.h"

namespace imugi::posix {
namespace {

// As a tuple, the result has the three times in whole seconds.
constexpr Size kStatItems = 10, kStatTimes = 3;
constexpr const char* kStatFields[] = {
    "st_mode",     "st_ino",      "st_dev",     "st_nlink",  "st_uid",   "st_gid",   "st_size",
    nullptr,       nullptr,       nullptr,      "st_atime",  "st_mtime", "st_ctime", "st_atime_ns",
    "st_mtime_ns", "st_ctime_ns", "st_blksize", "st_blocks", "st_rdev",
};

Result<Ref<>> construct_stat_result(Thread& t, Type& type, const Args& args) {
  auto result = TRY(StructSequence::construct(t, type, struct_sequences::kFields<kStatFields, kStatItems>, args))
                    .cast<StructSequence>();
  for (Size i = kStatItems; i < kStatItems + kStatTimes; ++i) {
    if (t.is_none(*result->field(i)))
      decref(std::exchange(result->field(i), retain(result->field(i - kStatTimes)).release()));
  }
  return result;
}

constinit const TypeSpec kStatSpec = [] {
  TypeSpec spec = struct_sequence<kStatFields, kStatItems>("os.stat_result");
  spec.slots = [](Slots& s) {
    s.repr = StructSequence::repr;
    s.construct = construct_stat_result;
  };
  return spec;
}();

constexpr const char* kVolumeFields[] = {"f_bsize", "f_frsize", "f_blocks", "f_bfree",   "f_bavail", "f_files",
                                         "f_ffree", "f_favail", "f_flag",   "f_namemax", "f_fsid"};
constinit const TypeSpec kVolumeSpec = struct_sequence<kVolumeFields, 10>("os.statvfs_result");

// Past the year 2262 this needs more than 64 bits.
Result<Ref<>> whole_nanoseconds(Thread& t, const timespec& time) {
  if (std::abs(time.tv_sec) < INT64_MAX / kSecond) return Int::make(t, time.tv_sec * kSecond + time.tv_nsec);
  Ref<Tuple> parts = TRY(tuple_of(t, time.tv_sec, kSecond, time.tv_nsec));
  return binary_operation(t, *TRY(binary_operation(t, (*parts)[0], (*parts)[1], BinaryOp::Multiply)), (*parts)[2],
                          BinaryOp::Add);
}

Result<Ref<Tuple>> path_status(Thread& t, PathOrDescriptor path, Directory directory, bool follow_symlinks) {
  TRY(check_descriptor_options(t, "stat", path, directory, follow_symlinks));
  Place place = TRY(Place::find(t, path, directory.descriptor, Reach::Look, follow_symlinks));
  struct stat status;
  auto fetch = [&] {
    return path.encoded ? fstatat(place.directory(), place.name(), &status, place.link_flag())
                        : fstat(path.descriptor, &status);
  };
  TRY(system_action(t, fetch, path.given.get()));
  return make_stat_result(t, status);
}

Result<Ref<Tuple>> link_status(Thread& t, Path path, Directory directory) {
  return path_status(t, {std::move(path)}, directory, false);
}

Result<Ref<Tuple>> descriptor_status(Thread& t, int descriptor) {
  return path_status(t, {{.descriptor = descriptor}}, {AT_FDCWD}, true);
}

Result<Ref<Tuple>> volume_status(Thread& t, PathOrDescriptor path) {
  struct statvfs v;
  auto fetch = [&] { return path.encoded ? statvfs(path.text(), &v) : fstatvfs(path.descriptor, &v); };
  TRY(system_action(t, fetch, path.given.get()));
  return make_struct_sequence<kVolumeFields, 10>(t, kVolumeSpec, v.f_bsize, v.f_frsize, v.f_blocks, v.f_bfree,
                                                 v.f_bavail, v.f_files, v.f_ffree, v.f_favail, v.f_flag, v.f_namemax,
                                                 v.f_fsid);
}

constexpr Method kStatusFunctions[] = {
    function<path_status>("stat($module, /, path, *, dir_fd=None, follow_symlinks=True)"),
    function<link_status>("lstat($module, /, path, *, dir_fd=None)"),
    function<descriptor_status>("fstat($module, /, fd)"),
    function<volume_status>("statvfs($module, /, path)"),
    function<volume_status>("fstatvfs($module, fd, /)"),
};

}  // namespace

Result<Ref<Tuple>> make_stat_result(Thread& t, const struct stat& s) {
  auto seconds = [](const timespec& time) { return time.tv_sec + time.tv_nsec * 1e-9; };
  Ref<> accessed = TRY(whole_nanoseconds(t, s.st_atim));
  Ref<> modified = TRY(whole_nanoseconds(t, s.st_mtim));
  Ref<> changed = TRY(whole_nanoseconds(t, s.st_ctim));
  return make_struct_sequence<kStatFields, kStatItems>(
      t, kStatSpec, s.st_mode, s.st_ino, s.st_dev, s.st_nlink, id_as_int(s.st_uid), id_as_int(s.st_gid), s.st_size,
      s.st_atim.tv_sec, s.st_mtim.tv_sec, s.st_ctim.tv_sec, seconds(s.st_atim), seconds(s.st_mtim), seconds(s.st_ctim),
      accessed, modified, changed, s.st_blksize, s.st_blocks, s.st_rdev);
}

Result<void> add_status(Thread& t, Module& module) {
  TRY(module.add_functions(t, kStatusFunctions));
  return module.add_types(t, {&kStatSpec, &kVolumeSpec});
}

}  // namespace imugi::posix
