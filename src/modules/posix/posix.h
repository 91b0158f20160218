// The parts of the posix module, and the argument types that they share.
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "modules/sandbox/sandbox.h"
#include "modules/waiting.h"
#include "object/vector.h"

namespace imugi::posix {

Result<void> add_status(Thread& t, Module& module);
Result<void> add_paths(Thread& t, Module& module);
Result<void> add_directories(Thread& t, Module& module);
Result<void> add_descriptors(Thread& t, Module& module);
Result<void> add_processes(Thread& t, Module& module);
Result<void> add_identity(Thread& t, Module& module);
Result<void> add_spawning(Thread& t, Module& module);
Result<void> add_scheduling(Thread& t, Module& module);
Result<void> add_extended_attributes(Thread& t, Module& module);
Result<void> add_linux(Thread& t, Module& module);
Result<void> add_constants(Thread& t, Module& module);

// dir_fd=None: where a relative path starts.
struct Directory {
  int descriptor;
  static Result<Directory> convert(Thread& t, Object& argument, Where where);
  int for_audit() const { return descriptor == AT_FDCWD ? -1 : descriptor; }
};

// A user or group id; -1 stands for "unchanged".
struct Id {
  uid_t value;
  static Result<Id> convert(Thread& t, Object& argument, Where where = {});
};
inline int64_t id_as_int(uid_t id) { return id == static_cast<uid_t>(-1) ? -1 : int64_t{id}; }

// An os.sched_param.
struct Priority {
  sched_param value;
  static Result<Priority> convert(Thread& t, Object& argument, Where where = {});
};

// Refuses the options that make no sense with a descriptor in place of a path.
Result<void> check_descriptor_options(Thread& t, const char* function, const Path& path, Directory directory,
                                      bool follow_symlinks);

Result<Ref<Tuple>> make_stat_result(Thread& t, const struct stat& status);
Result<Ref<Tuple>> make_usage(Thread& t, const rusage& used);

// Closes whichever are open from `first` up to `limit`. Safe between fork and exec.
void close_descriptors(int first, int limit);

// The null-terminated array that exec takes as its arguments or environment.
class StringArray {
 public:
  Result<void> add(Thread& t, Ref<Bytes> text);
  Result<void> add_paths(Thread& t, Object& iterable);
  Result<void> add_variables(Thread& t, Object& mapping);  // Each as NAME=value.
  // Null if nothing was ever added.
  char* const* pointers() const { return pointers_.data(); }
  Size size() const { return texts_.size(); }

 private:
  Vector<Ref<Bytes>> texts_;
  Vector<char*> pointers_;
};

// What os.register_at_fork() asks for, and the repair of the interpreter in the child.
void before_fork(Thread& t);
void after_fork(Thread& t, bool in_child);

// Rows for C functions of plain ints: one whose result counts, and one that only succeeds or fails.
template <auto F, class... Arguments>
Result<int64_t> query(Thread& t, Arguments... arguments) {
  return checked<int64_t>(t, F(arguments...));
}
template <auto F, class... Arguments>
Result<void> command(Thread& t, Arguments... arguments) {
  return check(t, F(arguments...));
}

}  // namespace imugi::posix
